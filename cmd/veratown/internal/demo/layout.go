package demo

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// A view is all that a screen shows above its prompt.
type view struct {
	picture picture
	chat    []entry
	// read counts the entries that the user has had their chance to read.
	read  int
	color bool
}

// minChatWidth is the least that is worth a column of its own.
const minChatWidth = 50

// layout returns exactly height lines. The chat is beside the map if there is
// room, and otherwise under it.
func (v view) layout(width, height int) []string {
	if footer := v.picture.footer; footer != "" && height > 1 {
		v.picture.footer = ""
		return append(v.layout(width, height-1), note.paint(footer, v.color))
	}
	drawing, legend := v.picture.draw(v.color)
	roster := v.picture.roster(v.color)
	title := speech.paint(" "+v.picture.name, v.color) + dim.paint("  on a simulated server", v.color)

	if column := widest(slices.Concat(drawing, legend)) + 3; drawing != nil && width-column >= minChatWidth {
		left := slices.Concat([]string{title}, drawing, legend, []string{""}, beside(nil, 3, roster))
		chat := v.chatLines(width-column-1, 0)
		return fit(beside(left, column, chat[max(0, len(chat)-height):]), height)
	}

	top := slices.Concat([]string{title}, beside(drawing, widest(drawing)+2, slices.Concat([]string{""}, roster)))
	const roomy = 12 // lines of chat
	if height-len(top)-len(legend) > roomy {
		top = append(top, legend...)
	}
	rule := ""
	// A long reply, such as the help, covers the map until the next Enter.
	if last := len(v.chat) - 1; last >= v.read {
		if need := len(v.chatLines(width-1, last)); need > height-len(top)-1 {
			top, rule = top[:min(len(top), max(0, height-need-1))], "─ Enter shows the map "
		}
	}
	rule += strings.Repeat("─", max(0, width-columns(rule)))
	top = append(top, dim.paint(rule, v.color))
	chat := v.chatLines(width-1, 0)
	return fit(append(top, chat[len(chat)-min(len(chat), max(0, height-len(top))):]...), height)
}

func (v view) chatLines(width, from int) (lines []string) {
	const most = 200 // entries; more than any screen has lines
	for _, e := range v.chat[max(from, len(v.chat)-most):] {
		lines = append(lines, e.lines(width, v.color)...)
	}
	return lines
}

// beside starts each line of right at the given column, after that of left.
func beside(left []string, column int, right []string) []string {
	lines := fit(left, max(len(left), len(right)))
	for i, r := range right {
		lines[i] += fmt.Sprintf("%*s%s", max(0, column-columns(lines[i])), "", r)
	}
	return lines
}

// fit returns a copy of lines, cut or padded to n.
func fit(lines []string, n int) []string {
	fitted := make([]string, max(n, 0))
	copy(fitted, lines)
	return fitted
}

var colorSequence = regexp.MustCompile("\x1b\\[[0-9;]*m")

// columns is the width of a line of narrow characters.
func columns(line string) int {
	return utf8.RuneCountInString(colorSequence.ReplaceAllString(line, ""))
}

func widest(lines []string) (n int) {
	for _, line := range lines {
		n = max(n, columns(line))
	}
	return n
}
