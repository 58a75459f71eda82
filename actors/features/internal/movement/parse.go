package movement

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/veratown-bot/veratown/internal/typing"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/internal/command"
	"github.com/veratown-bot/veratown/internal/errand"
)

// parse reads the words after a command's name. An exact route that names no map
// is for that of generation.
func parse(kind errand.Kind, args []string, generation uint64) (mv errand.Move, err error) {
	mv.Kind = kind
	if args, mv.Replan, err = cutReplan(args); err != nil {
		return mv, err
	}
	if kind == errand.Gather {
		mv.Members, args, err = cutCrowd(args)
	} else if mv.Member, err = command.Target(args); err == nil {
		args = args[1:]
	}
	if err != nil {
		return mv, err
	}
	switch kind {
	case errand.Walk, errand.Teleport, errand.Gather:
		mv.To, mv.Via, err = parsePlaces(args)
	case errand.Step:
		if args = skip(args, "to"); len(args) > 0 {
			mv.Direction, err = args[0], command.NoMore(args[1:])
		}
	case errand.Exact:
		mv.Tiles, mv.MapGeneration, err = parseTiles(args, generation)
	case errand.Back:
		err = command.NoMore(args)
	case errand.Follow:
		mv.Leader, mv.Limit, err = parseLeader(args)
	}
	return mv, err
}

// skip drops the first of args if it is word.
func skip(args []string, word string) []string {
	if len(args) > 0 && strings.EqualFold(args[0], word) {
		return args[1:]
	}
	return args
}

// cutReplan takes "replan" or "noreplan" out of args, wherever it stands.
func cutReplan(args []string) (rest []string, replan *bool, err error) {
	for _, arg := range args {
		word := strings.ReplaceAll(strings.ToLower(arg), "-", "")
		switch on := word == "replan"; {
		case !on && word != "noreplan":
			rest = append(rest, arg)
		case replan != nil && *replan != on:
			return nil, nil, feature.Mistakef("Say replan or noreplan, not both.")
		default:
			replan = &on
		}
	}
	return rest, replan, nil
}

func isSeparator(r rune) bool { return r == ',' || r == ';' }

// cutCrowd reads "all", for which it returns nil, or a list of members.
func cutCrowd(args []string) (members []bc.MemberNumber, rest []string, err error) {
	if rest = skip(args, "all"); len(rest) < len(args) {
		return nil, rest, nil
	}
	for ; len(rest) > 0 && !strings.EqualFold(rest[0], "to") && !isPlace(rest[0]); rest = rest[1:] {
		for word := range strings.FieldsFuncSeq(rest[0], isSeparator) {
			n, err := command.Member(word)
			if err != nil {
				return nil, nil, err
			}
			members = append(members, n)
		}
	}
	if members == nil {
		return nil, nil, feature.Mistakef("Say whom to gather: all, or a list such as @12,@34.")
	}
	return members, rest, nil
}

const placePattern = `((?:xy|rect|rows|key|name):|here(?:$|[,;]))`

var (
	placeStart = regexp.MustCompile(`(?i)^` + placePattern)
	placeNext  = regexp.MustCompile(`(?i)[,;]` + placePattern)
)

func isPlace(arg string) bool { return placeStart.MatchString(arg) }

func isName(arg string) bool {
	kind, _ := typing.Option(arg)
	return kind == "name"
}

// unlist parts the places of a list, which commas have made one word.
func unlist(args []string) (words []string) {
	for _, arg := range args {
		for at := placeNext.FindStringIndex(arg); at != nil; at = placeNext.FindStringIndex(arg) {
			words, arg = append(words, arg[:at[0]]), arg[at[0]+1:]
		}
		words = append(words, arg)
	}
	return words
}

// parsePlaces reads "[to] <place> [via <place>…]", or the two parts the other way
// round. A name without quotes runs on until another place, or the word before one.
func parsePlaces(args []string) (to string, via []string, err error) {
	args = unlist(args)
	passing := false
	for len(args) > 0 {
		word := args[0]
		switch args = args[1:]; {
		case strings.EqualFold(word, "via"):
			if passing = true; len(args) == 0 {
				return "", nil, feature.Mistakef("The place is missing after via.")
			}
			continue
		case strings.EqualFold(word, "to") && to == "":
			passing = false
			continue
		case to != "" && !passing:
			return "", nil, command.NoMore(slices.Insert(args, 0, word))
		}
		for isName(word) && len(args) > 0 && !endsName(args) {
			word, args = word+" "+args[0], args[1:]
		}
		if passing {
			via = append(via, word)
		} else {
			to = word
		}
	}
	return to, via, nil
}

func endsName(args []string) bool {
	if rest := skip(skip(args, "via"), "to"); len(rest) < len(args) {
		return len(rest) > 0 && isPlace(rest[0])
	}
	return isPlace(args[0]) && strings.Contains(args[0], ":")
}

// parseTiles reads pairs of coordinates, and "map:<generation>" if that is among them.
func parseTiles(args []string, generation uint64) (tiles []grid.Point, _ uint64, err error) {
	var numbers []string
	for _, arg := range args {
		if name, value := typing.Option(arg); name != "map" {
			numbers = append(numbers, strings.FieldsFunc(strings.ReplaceAll(strings.ToLower(arg), "xy:", ""), isSeparator)...)
		} else if generation, err = strconv.ParseUint(value, 10, 64); err != nil {
			return nil, 0, feature.Mistakef("%s is not a map's generation. !map preview shows it.", typing.Quote(value))
		}
	}
	for pair := range slices.Chunk(numbers, 2) {
		tile, err := grid.ParsePoint(strings.Join(pair, ","))
		if err != nil {
			return nil, 0, feature.Mistakef("Bad tile number %d: %v.", len(tiles)+1, err)
		}
		tiles = append(tiles, tile)
	}
	return tiles, generation, nil
}

// parseLeader reads "@<leader> [[for] <time>]".
func parseLeader(args []string) (leader bc.MemberNumber, limit time.Duration, err error) {
	if len(args) == 0 {
		return 0, 0, feature.Mistakef("The leader is missing.")
	}
	if leader, err = command.Member(args[0]); err != nil || len(args) == 1 {
		return leader, 0, err
	}
	args = skip(args[1:], "for")
	if limit, _ = typing.Duration(strings.Join(args, "")); limit == 0 {
		return 0, 0, feature.Mistakef("%s is no length of time. Write it like 90s or 10m.", typing.Quote(strings.Join(args, " ")))
	}
	return leader, limit, nil
}
