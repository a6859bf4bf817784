package cli

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"al.essio.dev/pkg/shellescape"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/seatrial/seatrial/cmd/seatrial/internal/scaffold"
	"github.com/seatrial/seatrial/internal/inert"
)

type initFlags struct {
	out, kind string
	try       bool
}

func initCommand() *cobra.Command {
	var f initFlags
	cmd := &cobra.Command{
		Use:   "init DIR",
		Short: "Write a first target file from an operator's checkout",
		Long: `Write a first target file from an operator's checkout. Its comments say what was guessed.

It reads the Dockerfile, the Deployment, the CRDs and the Go source, and uses kustomize and helm if
they are installed. With --try it also builds the operator, runs it in virtual time, and corrects the
target from what it does. It overwrites no file but one that it wrote and that is unchanged.`,
		Example: `  seatrial init . --try
  seatrial init ../orders-operator --kind Order --out orders.yaml`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return f.initTarget(cmd, args[0]) },
	}
	cmd.Flags().StringVar(&f.out, "out", "", "the file to write (default: DIR/seatrial.yaml)")
	cmd.Flags().StringVar(&f.kind, "kind", "", "the kind to test, as Kind or Kind.group (default: the only one that fits)")
	cmd.Flags().BoolVar(&f.try, "try", false, "build and run the operator, and correct the target from what it does")
	return cmd
}

func (f *initFlags) initTarget(cmd *cobra.Command, dir string) error {
	file := cmp.Or(f.out, filepath.Join(dir, targetFile))
	for _, folder := range []string{dir, filepath.Dir(file)} {
		if info, err := os.Stat(folder); err != nil || !info.IsDir() {
			return fmt.Errorf("%s: there is no such folder", folder)
		}
	}
	draft, err := scaffold.Guess(dir, f.kind)
	if several, ok := errors.AsType[*scaffold.SeveralKindsError](err); ok {
		if kind := askForKind(cmd, several.Choices); kind != "" {
			draft, err = scaffold.Guess(dir, kind)
		}
	}
	if err != nil {
		return fmt.Errorf("%s: %w", dir, err)
	}
	if draft.Build == "" {
		draft.Missing = append(draft.Missing, "build the operator, and name it under operator.command")
	}
	if err := draft.Claim(file); err != nil {
		return err
	}
	if f.try && draft.Build != "" {
		return tryDraft(cmd, draft, file)
	}
	if err := saveDraft(cmd, draft, file); err != nil {
		return err
	}
	next := []string{"run scale-up" + targetFlag(file)}
	if draft.Build != "" {
		next = append([]string{"init " + shellescape.Quote(dir) + " --try" + f.repeated(draft)}, next...)
	}
	sayWhatIsNext(cmd, draft, next...)
	if f.try {
		return errors.New("--try builds a Go operator, and the checkout has no main package; the target was not tried")
	}
	return nil
}

// repeated has the flags with which init makes the same file again.
func (f *initFlags) repeated(draft *scaffold.Draft) string {
	flags := " --kind " + shellescape.Quote(cmp.Or(f.kind, draft.Kind))
	if f.out != "" {
		flags += " --out " + shellescape.Quote(f.out)
	}
	return flags
}

// askForKind returns nothing if there is no terminal, or no usable answer.
func askForKind(cmd *cobra.Command, choices []scaffold.Choice) string {
	if !term.IsTerminal(int(os.Stdin.Fd())) || !term.IsTerminal(int(os.Stderr.Fd())) {
		return ""
	}
	w := cmd.ErrOrStderr()
	for i, choice := range choices {
		fmt.Fprintln(w, inert.Text(fmt.Sprintf("  %d  %s, with its size in %s", i+1, choice.Kind, choice.Size)))
	}
	fmt.Fprint(w, "Which kind is to be tested? ")
	answered := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(os.Stdin).ReadString('\n')
		answered <- strings.TrimSpace(line)
	}()
	select {
	case <-cmd.Context().Done():
		return ""
	case answer := <-answered:
		if n, err := strconv.Atoi(answer); err == nil && n >= 1 && n <= len(choices) {
			return choices[n-1].Kind
		}
		return answer
	}
}

func saveDraft(cmd *cobra.Command, draft *scaffold.Draft, file string) error {
	written, err := draft.Save(file)
	if err != nil {
		return err
	}
	fmt.Fprintln(cmd.OutOrStdout(), inert.Text(fmt.Sprintf("wrote %s, for the kind %s with its size in %s",
		strings.Join(written, " and "), draft.Kind, draft.Sample.Replicas)))
	if _, err := lint(file, nil); err != nil {
		return fmt.Errorf("%w\nFix that by hand, and check with: seatrial lint %s", err, shellescape.Quote(file))
	}
	return nil
}

// targetFlag is empty for the default target.
func targetFlag(file string) string {
	if filepath.Clean(file) == targetFile {
		return ""
	}
	return " --target " + shellescape.Quote(file)
}

func sayWhatIsNext(cmd *cobra.Command, draft *scaffold.Draft, commands ...string) {
	w := cmd.OutOrStdout()
	if len(draft.Missing) > 0 {
		fmt.Fprintln(w, "Still to do:")
	}
	for _, missing := range draft.Missing {
		fmt.Fprintln(w, "  -", inert.Text(missing))
	}
	fmt.Fprintln(w, "Read the target's comments, which say what was guessed. Then:")
	for _, command := range commands {
		fmt.Fprintln(w, "  seatrial", inert.Text(command))
	}
}
