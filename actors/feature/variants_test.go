package feature_test

import (
	"fmt"
	"testing"

	"github.com/veratown-bot/veratown/actors/feature"
)

func TestATextIsSplitOnlyIfItIsAllVariants(t *testing.T) {
	for text, want := range map[string]string{
		`en:"Hello" cn:"你好"`:           "[en:Hello cn:你好]",
		` EN: "Hello", zh：“你好” `:       "[en:Hello cn:你好]",
		`cn:「你好」en:"She said "no"."`:   `[cn:你好 en:She said "no".]`,
		`en:"" cn:"你好"`:                "[en: cn:你好]",
		`cn:"你好"`:                      "[]",
		`Ann:"Hello" Bea:"Hi"`:         "[]",
		`Try en:"Hello" cn:"你好"`:       "[]",
		`en:"Hello" cn:"你好" and so on`: "[]",
		`en:"Hello" cn:"`:              "[]",
	} {
		if got := fmt.Sprint(feature.SplitVariants(text)); got != want {
			t.Errorf("%s gives %s, want %s", text, got, want)
		}
	}
}
