// Package operate reads and changes what a town's owner keeps outside the game:
// worlds, stored maps, and the data of another bot. It serves the veratown command.
package operate
