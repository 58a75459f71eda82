package bench

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"
	"time"
)

// A table collects figures, to print them at the end as the rows of docs/developers/performance.md.
type table struct{ rows []string }

// A goal bounds the ratio of a figure to its baseline.
type goal struct {
	ratio   float64
	atLeast bool
}

func atMost(ratio float64) goal  { return goal{ratio, false} }
func atLeast(ratio float64) goal { return goal{ratio, true} }

// judge adds a figure beside its baseline. Both are printed with format.
func (t *table) judge(name, format string, figure, baseline float64, baselineName string, g goal) {
	ratio, sign, verdict := figure/baseline, "≤", "holds"
	if g.atLeast {
		sign = "≥"
	}
	if g.atLeast && ratio < g.ratio || !g.atLeast && ratio > g.ratio {
		verdict = "**missed**"
	}
	t.add(name, fmt.Sprintf(format, figure), strings.TrimSpace(fmt.Sprintf(strings.Fields(format)[0]+" %s", baseline, baselineName)),
		fmt.Sprintf("%s%.3g×", sign, g.ratio), fmt.Sprintf("%.3f×, %s", ratio, verdict))
}

func (t *table) add(cells ...string) {
	t.rows = append(t.rows, "| "+strings.Join(append(cells, make([]string, 5-len(cells))...), "\t| ")+"\t|")
}

func (t *table) print(w io.Writer) {
	tw := tabwriter.NewWriter(w, 0, 0, 1, ' ', 0)
	fmt.Fprintf(tw, "\n| Figure | Measured | Baseline | Goal | Verdict |\n|---|---|---|---|---|\n%s\n", strings.Join(t.rows, "\n"))
	_ = tw.Flush()
}

func median(ds []time.Duration) time.Duration { return slices.Sorted(slices.Values(ds))[len(ds)/2] }

func millis(d time.Duration) float64 { return d.Seconds() * 1e3 }
func micros(d time.Duration) float64 { return d.Seconds() * 1e6 }
