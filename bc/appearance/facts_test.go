package appearance

import "testing"

func TestEveryBuiltinPrerequisiteIsKnown(t *testing.T) {
	tables := Builtin().load()
	for i := range tables.Assets {
		a := &tables.Assets[i]
		names := a.Needs
		for _, m := range a.Variant.Keys {
			for _, o := range m.Options {
				names = append(names[:len(names):len(names)], o.Needs...)
			}
		}
		for _, name := range names {
			if _, known := (&scene{tables: tables, item: worn{asset: a}}).meets(name); !known {
				t.Errorf("%s/%s needs %s, which has no rule", a.Group, a.Name, name)
			}
		}
	}
}
