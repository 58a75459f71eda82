// Package unstable is what the veratown command needs of a town beyond package
// actors: world files, stored maps, imports from another bot, and pruning.
//
// It is no part of the module's API, and any release may change it. It would be
// internal, but no internal package can both import actors/internal and be imported
// by cmd. Use the command, whose flags and file formats are promised.
package unstable
