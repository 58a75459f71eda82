package cli

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/veratown-bot/veratown/actors/world"
)

func newTextsCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "texts [LANGUAGE]",
		Short: "Print what the bot says in the game, as a world file to reword or translate",
		Long: `Texts prints each text under its English one. LANGUAGE is a code, and en by
default. For one that is not built in, the texts are English, for you to
translate. "veratown world apply --add" keeps those that you have changed.`,
		Example: "  veratown texts de > de.yaml\n  veratown world apply --add de.yaml",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			key := strings.ToLower(cmp.Or(strings.Join(args, ""), world.English))
			if err := (world.Language{Key: key}).Validate(); err != nil {
				return usageError{inertError{err}}
			}
			_, err := fmt.Fprint(cmd.OutOrStdout(), languageFile(key))
			return err
		},
	}
}

// languageFile returns a world file with all that the bot has for a language. Go's quoting is valid YAML.
func languageFile(key string) string {
	l := world.BuiltInLanguages()[key]
	var file strings.Builder
	fmt.Fprintln(&file, "# Change the text after each colon, and keep its {1} and {2}.")
	if key != world.English && world.IsBuiltIn(key) {
		fmt.Fprintln(&file, "# These texts are model-translated.")
	}
	fmt.Fprintf(&file, "languages:\n  - key: %q\n    name: %q\n", key, cmp.Or(l.Name, key))
	if len(l.Commands) > 0 {
		fmt.Fprintln(&file, "    commands:")
	}
	for _, word := range slices.Sorted(maps.Keys(l.Commands)) {
		fmt.Fprintf(&file, "      %q: %q\n", word, l.Commands[word])
	}
	fmt.Fprintln(&file, "    texts:")
	for _, source := range world.Sources() {
		fmt.Fprintf(&file, "      %q: %q\n", source, cmp.Or(l.Texts[source], source))
	}
	return file.String()
}
