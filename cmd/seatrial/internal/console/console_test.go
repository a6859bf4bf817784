package console

import (
	"bytes"
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"
)

func working(time.Duration) string { return "working hard" }

func TestALogGetsALineAfterSilenceAndNoEscapes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var log bytes.Buffer
		out, errors := Open(&log, &log)
		stop := Follow(errors, working)
		time.Sleep(15 * time.Second)
		fmt.Fprintln(out, Paint(out, Green, "ok"))
		time.Sleep(19 * time.Second)
		stop()
		NewWithT(t).Expect(log.String()).To(Equal("10s  working hard\nok\n25s  working hard\n"))
	})
}

func TestATerminalGetsOneLineThatMakesWay(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var shown bytes.Buffer
		terminal := &stream{screen: &screen{}, to: &shown, width: func() int { return 12 }, colour: true}
		stop := Follow(terminal, working)
		time.Sleep(liveAfter + tick/2)
		fmt.Fprint(terminal, Paint(terminal, Green, "ok"))
		time.Sleep(tick)
		fmt.Fprintln(terminal)
		time.Sleep(tick)
		stop()
		const line = "\r1s  working\x1b[K\r\x1b[K"
		NewWithT(t).Expect(shown.String()).To(Equal(line + "\x1b[32mok\x1b[0m\n" + line))
	})
}
