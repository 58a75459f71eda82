package bench

import (
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
)

// BenchmarkRebuild runs "veratown rebuild", as a process, beside a bare scan of
// the same log. Each figure is the median of three runs. No event in the logs is
// old enough for the journal to skip it.
func BenchmarkRebuild(b *testing.B) {
	program := filepath.Join(b.TempDir(), "veratown")
	if out, err := exec.CommandContext(b.Context(), "go", "build", "-o", program, "../../../cmd/veratown").CombinedOutput(); err != nil {
		b.Fatalf("%v: %s", err, out)
	}
	for _, size := range []struct {
		name   string
		events int
	}{{"100k", 100_000}, {"1M", 1_000_000}} {
		b.Run(size.name, func(b *testing.B) {
			l := newAuditedLog(b, program, size.name, size.events)
			samples := make(map[string][]float64)
			for b.Loop() {
				for range 3 {
					scan := l.scan(b).Seconds()
					took, cpu, peak := l.run(b, "rebuild")
					for unit, value := range map[string]float64{
						"scan-events/s": float64(l.events) / scan, "events/s": float64(l.events) / took.Seconds(),
						"%-of-scan": 100 * scan / took.Seconds(), "%-of-scan-by-CPU": 100 * scan / cpu.Seconds(), "peak-MiB": peak,
					} {
						samples[unit] = append(samples[unit], value)
					}
				}
			}
			b.ReportMetric(0, "ns/op")
			for unit, figures := range samples {
				b.ReportMetric(slices.Sorted(slices.Values(figures))[len(figures)/2], unit)
			}
		})
	}
}
