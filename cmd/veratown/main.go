// Veratown runs rooms in the online game Bondage Club. Run "veratown --help"
// for its commands.
package main

import "github.com/veratown-bot/veratown/cmd/veratown/program"

func main() { program.Main() }
