package example

import (
	"sort"
	"strconv"
	"testing"
)

// Results go here, so that no compiler may drop the work.
var sink uint64

func mix(x uint64) uint64 {
	x ^= x >> 33
	x *= 0xff51afd7ed558ccd
	return x ^ x>>29
}

func BenchmarkMix(b *testing.B) {
	x := uint64(1)
	for i := 0; i < b.N; i++ {
		x = mix(x)
	}
	sink = x
}

// The usual mistake: nothing uses the result.
func BenchmarkMixUnused(b *testing.B) {
	for i := 0; i < b.N; i++ {
		mix(uint64(i))
	}
}

func BenchmarkFormat(b *testing.B) {
	for i := 0; i < b.N; i++ {
		sink += uint64(len(strconv.Itoa(1000 + i%9000)))
	}
}

func BenchmarkMap(b *testing.B) {
	counts := make(map[uint64]uint64)
	for i := 0; i < b.N; i++ {
		counts[uint64(i%1000)]++
	}
	sink = counts[0]
}

func BenchmarkSort(b *testing.B) {
	values := make([]int, 1000)
	for i := 0; i < b.N; i++ {
		for at := range values {
			values[at] = int(mix(uint64(at)) % 10000)
		}
		sort.Ints(values)
	}
}
