package cli

import (
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/config"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/coreevent"
)

// newCompletionCommand replaces cobra's, which exits 0 for an unknown shell.
func newCompletionCommand() *cobra.Command {
	scripts := map[string]func(*cobra.Command, io.Writer) error{
		"bash":       func(root *cobra.Command, w io.Writer) error { return root.GenBashCompletionV2(w, true) },
		"fish":       func(root *cobra.Command, w io.Writer) error { return root.GenFishCompletion(w, true) },
		"powershell": (*cobra.Command).GenPowerShellCompletionWithDesc,
		"zsh":        (*cobra.Command).GenZshCompletion,
	}
	return &cobra.Command{
		Use:   "completion (bash | zsh | fish | powershell)",
		Short: "Print a shell's completion script",
		Example: `  source <(veratown completion bash)    # in ~/.bashrc; needs the bash-completion package
  source <(veratown completion zsh)     # in ~/.zshrc, after compinit
  veratown completion fish > ~/.config/fish/completions/veratown.fish
  veratown completion powershell | Out-String | Invoke-Expression`,
		Args:      cobra.ArbitraryArgs,
		ValidArgs: slices.Sorted(maps.Keys(scripts)),
		RunE: func(cmd *cobra.Command, args []string) error {
			write := scripts[strings.ToLower(strings.Join(args, " "))]
			if write == nil {
				return usagef("name one shell: bash, zsh, fish or powershell")
			}
			return write(cmd.Root(), cmd.OutOrStdout())
		},
	}
}

// addCompletions tells the shell what cmd's flags and arguments take.
func addCompletions(cmd *cobra.Command) {
	if cmd.ValidArgs == nil && cmd.ValidArgsFunction == nil && !strings.Contains(cmd.Use, "FILE") {
		cmd.ValidArgsFunction = cobra.NoFileCompletions
	}
	cmd.Flags().VisitAll(func(f *pflag.Flag) {
		if complete := completionOf(cmd, f); complete != nil {
			_ = cmd.RegisterFlagCompletionFunc(f.Name, complete) // one of the command's own stays
		}
	})
}

// completionOf returns nil for a flag that takes any file, or no value.
func completionOf(cmd *cobra.Command, f *pflag.Flag) cobra.CompletionFunc {
	words := func(words ...string) cobra.CompletionFunc {
		return cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp)
	}
	switch f.Name {
	case "config":
		return cobra.FixedCompletions([]string{"yaml", "yml"}, cobra.ShellCompDirectiveFilterFileExt)
	case "data":
		return cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs)
	case "log-level":
		return words("debug", "info", "warn", "error")
	case "http":
		return words("off", config.DefaultHTTP)
	case "key":
		return words("bronze", "silver", "gold")
	case "requester":
		return words(events.ByCLI, events.BySystem)
	case "status":
		var statuses []string
		for _, s := range coreevent.Statuses() {
			statuses = append(statuses, string(s))
		}
		return words(statuses...)
	case "type":
		if cmd.Name() == "events" {
			return completeEventType
		}
	case "room":
		if cmd.Flag("account") == nil { // beside that, it is a name and not a key
			return completeRoomKey
		}
	}
	if value, _ := pflag.UnquoteUsage(f); value == "" || strings.EqualFold(value, "file") {
		return nil
	}
	return cobra.NoFileCompletions
}

func completeEventType(*cobra.Command, []string, string) (types []string, _ cobra.ShellCompDirective) {
	for _, d := range actors.EventTypes() {
		types = append(types, d.EventType())
	}
	slices.Sort(types)
	return types, cobra.ShellCompDirectiveNoFileComp
}

func completeRoomKey(cmd *cobra.Command, _ []string, _ string) (keys []string, _ cobra.ShellCompDirective) {
	file := config.DefaultFile
	if f := cmd.Flag("config"); f != nil && f.Changed {
		file = f.Value.String()
	}
	if cfg, err := config.Load(file); err == nil {
		for _, r := range cfg.Rooms {
			keys = append(keys, r.Key)
		}
	}
	return keys, cobra.ShellCompDirectiveNoFileComp
}
