package stream

import (
	"runtime"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

const (
	// fastestLink is the bytes that PCIe 5 moves in a microsecond.
	fastestLink = 56_000
	// wakeTime is how much longer than asked a sleep may take, with the work after it.
	wakeTime = 80 * time.Microsecond
	// longestNap keeps the core's caches. After a longer sleep, which takes less CPU
	// time, the next Update and Draw take up to twice as long.
	longestNap = 100 * time.Microsecond
)

// oldestDone is Path.Done for the oldest slot in flight. Drivers spin while they
// wait. So as long as a later upload keeps the bus busy this sleeps instead, and
// wakes in time to queue the next.
func (f *feed) oldestDone(patience time.Duration) (bool, error) {
	flight := f.ring.InFlight()
	oldest, newest := &f.slots[flight[0]], &f.slots[flight[len(flight)-1]]
	nap := min(time.Duration(newest.Layout.Bytes/fastestLink)*time.Microsecond-wakeTime, longestNap)
	if patience > 0 && newest != oldest && nap >= wakeTime/2 {
		for start := time.Now(); time.Since(start) < patience/2; {
			if done, err := oldest.path.Done(oldest, 0); done || err != nil {
				return done, err
			}
			doze(nap)
		}
		patience /= 2
	}
	return oldest.path.Done(oldest, patience)
}

// doze sleeps briefly, where Go's timers would round up to a millisecond. A
// signal, such as the collector's, only ends it early.
func doze(d time.Duration) {
	span := unix.NsecToTimespec(int64(d))
	if runtime.GOMAXPROCS(0) == 1 { // the producer needs this processor
		_ = unix.Nanosleep(&span, nil)
		return
	}
	// Telling the scheduler would wake its monitor, which doubles a sleep's CPU time.
	_, _, _ = unix.RawSyscall(unix.SYS_NANOSLEEP, uintptr(unsafe.Pointer(&span)), 0, 0)
}
