package cli

import (
	"encoding/json"
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/veratown-bot/veratown/bc/grid"
)

func newVersionCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "version",
		Short:   "Print the version, and the game's release that it knows",
		Example: "  veratown version --json",
	}
	asJSON := cmd.Flags().Bool("json", false, "print one JSON object")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		v := struct {
			Version  string `json:"version"`
			Game     string `json:"game"`
			Go       string `json:"go"`
			Platform string `json:"platform"`
		}{version(), grid.Builtin().Release(), runtime.Version(), runtime.GOOS + "/" + runtime.GOARCH}
		if *asJSON {
			return json.NewEncoder(cmd.OutOrStdout()).Encode(v)
		}
		_, err := fmt.Fprintf(cmd.OutOrStdout(), "veratown %s (game %s, %s, %s)\n", v.Version, v.Game, v.Go, v.Platform)
		return err
	}
	return cmd
}

// releaseVersion is set by the linker: see .goreleaser.yaml.
var releaseVersion string

// version returns a release's, or else what Go stamped: a tag, or a pseudo-version that names the commit.
func version() string {
	if releaseVersion != "" {
		return releaseVersion
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
