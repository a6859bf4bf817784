package browser

import (
	"bufio"
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/internal/child"
)

const patience = 2 * time.Minute

type params = map[string]any

// chromium is one tab, driven by the DevTools protocol over a pair of pipes.
type chromium struct {
	commands, replies *os.File
	reader            *bufio.Reader
	session           string
	lastID            int
	// requests are the addresses that the page has asked for, and complaints its exceptions and what the browser refused
	// it.
	requests, complaints []string
}

func startChromium() *chromium {
	program, err := exec.LookPath(*chromiumFlag)
	Expect(err).NotTo(HaveOccurred(), "install Chromium, or name it with -chromium")
	args := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--disable-sync",
		"--host-resolver-rules=MAP * ~NOTFOUND", "--remote-debugging-pipe",
		"--user-data-dir=" + GinkgoT().TempDir(), "about:blank",
	}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox") // it does not start as root otherwise
	}
	itsCommands, commands, err := os.Pipe()
	Expect(err).NotTo(HaveOccurred())
	replies, itsReplies, err := os.Pipe()
	Expect(err).NotTo(HaveOccurred())
	cmd := exec.Command(program, args...)
	cmd.ExtraFiles = []*os.File{itsCommands, itsReplies}
	process, err := child.Start(cmd)
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(process.Kill)
	itsCommands.Close()
	itsReplies.Close()

	c := &chromium{commands: commands, replies: replies, reader: bufio.NewReader(replies)}
	tab := call[struct{ TargetID string }](c, "Target.createTarget", params{"url": "about:blank"})
	c.session = call[struct{ SessionID string }](c, "Target.attachToTarget",
		params{"targetId": tab.TargetID, "flatten": true}).SessionID
	for _, domain := range []string{"Runtime", "Log", "Network"} {
		c.do(domain+".enable", nil)
	}
	c.do("Emulation.setFocusEmulationEnabled", params{"enabled": true})
	return c
}

func call[T any](c *chromium, method string, arguments params) T {
	GinkgoHelper()
	c.lastID++
	command, err := json.Marshal(struct {
		ID      int    `json:"id"`
		Session string `json:"sessionId,omitempty"`
		Method  string `json:"method"`
		Params  params `json:"params,omitempty"`
	}{c.lastID, c.session, method, arguments})
	Expect(err).NotTo(HaveOccurred())
	Expect(c.commands.Write(append(command, 0))).Error().NotTo(HaveOccurred())
	Expect(c.replies.SetReadDeadline(time.Now().Add(patience))).To(Succeed())
	for {
		data, err := c.reader.ReadBytes(0)
		Expect(err).NotTo(HaveOccurred(), method)
		var message struct {
			ID     int
			Method string
			Params struct{ Request struct{ URL string } }
			Result T
			Error  *struct{ Message string }
		}
		Expect(json.Unmarshal(data[:len(data)-1], &message)).To(Succeed())
		switch {
		case message.ID == c.lastID:
			Expect(message.Error).To(BeNil(), method)
			return message.Result
		case message.Method == "Network.requestWillBeSent":
			c.requests = append(c.requests, message.Params.Request.URL)
		case message.Method == "Runtime.exceptionThrown" || message.Method == "Log.entryAdded":
			c.complaints = append(c.complaints, string(data))
		}
	}
}

func (c *chromium) do(method string, arguments params) {
	GinkgoHelper()
	call[struct{}](c, method, arguments)
}

// evaluate returns the value of a JavaScript expression, in which %s stands for an argument.
func evaluate[T any](c *chromium, format string, args ...any) T {
	GinkgoHelper()
	for i := range args {
		args[i], _ = json.Marshal(args[i])
	}
	reply := call[struct {
		Result           struct{ Value T }
		ExceptionDetails *struct{ Exception struct{ Description string } }
	}](c, "Runtime.evaluate",
		params{"expression": fmt.Sprintf(format, args...), "returnByValue": true, "awaitPromise": true})
	Expect(reply.ExceptionDetails).To(BeNil())
	return reply.Result.Value
}

func fileURL(path string) string { return (&url.URL{Scheme: "file", Path: path}).String() }

func (c *chromium) open(path string) {
	GinkgoHelper()
	Expect(path).To(BeARegularFile())
	c.do("Page.navigate", params{"url": "about:blank"})
	c.requests = nil
	c.do("Page.navigate", params{"url": fileURL(path)})
	c.awaitPage(path)
}

func (c *chromium) awaitPage(path string) {
	GinkgoHelper()
	Eventually(func() bool {
		return evaluate[bool](c, `decodeURIComponent(location.pathname) === %s && document.readyState === "complete" &&
			(!document.getElementById("viewer") || "loaded" in document.body.dataset)`, path)
	}, patience, 50*time.Millisecond).Should(BeTrue(), path)
}

// text is what a reader sees in the elements that match.
func (c *chromium) text(selector string) string {
	GinkgoHelper()
	return evaluate[string](c, `[...document.querySelectorAll(%s)].map((e) => e.innerText).join("\n")`, selector)
}

func (c *chromium) count(selector string) int {
	GinkgoHelper()
	return evaluate[int](c, `document.querySelectorAll(%s).length`, selector)
}

func (c *chromium) press(keys ...string) {
	GinkgoHelper()
	for _, key := range keys {
		event := params{
			"type": "keyDown", "key": key, "windowsVirtualKeyCode": map[string]int{"Tab": 9, "Enter": 13, " ": 32}[key],
		}
		if len(key) == 1 {
			event["text"] = key
		} else if key == "Enter" {
			event["text"] = "\r"
		}
		c.do("Input.dispatchKeyEvent", event)
		event["type"] = "keyUp"
		c.do("Input.dispatchKeyEvent", event)
	}
}

// tabTo presses Tab until an element that matches has the focus.
func (c *chromium) tabTo(selector string) {
	GinkgoHelper()
	for range 100 {
		if c.press("Tab"); evaluate[bool](c, `document.activeElement.matches(%s)`, selector) {
			return
		}
	}
	Fail("the keyboard does not reach " + selector)
}

// click takes a point from the element's top left corner.
func (c *chromium) click(selector string, x, y float64) {
	GinkgoHelper()
	corner := evaluate[struct{ X, Y float64 }](c,
		`((e) => (e.scrollIntoView({block: "nearest"}), e.getBoundingClientRect().toJSON()))(document.querySelector(%s))`,
		selector)
	for _, phase := range []string{"mousePressed", "mouseReleased"} {
		c.do("Input.dispatchMouseEvent",
			params{"type": phase, "x": corner.X + x, "y": corner.Y + y, "button": "left", "clickCount": 1})
	}
}

func (c *chromium) setScreen(width, height int, theme string) {
	c.do("Emulation.setDeviceMetricsOverride",
		params{"width": width, "height": height, "deviceScaleFactor": 1, "mobile": false})
	c.do("Emulation.setEmulatedMedia", params{"features": []params{{"name": "prefers-color-scheme", "value": theme}}})
}

// photograph saves what is in sight, if -pictures asks for that.
func (c *chromium) photograph(name string) {
	GinkgoHelper()
	if *pictures != "" {
		shot := call[struct{ Data []byte }](c, "Page.captureScreenshot", nil)
		Expect(os.WriteFile(filepath.Join(*pictures, name+".png"), shot.Data, 0o644)).To(Succeed())
	}
}
