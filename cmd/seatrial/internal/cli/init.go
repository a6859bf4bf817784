package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"al.essio.dev/pkg/shellescape"
	"github.com/spf13/cobra"

	"github.com/seatrial/seatrial/cmd/seatrial/internal/scaffold"
)

func initCommand() *cobra.Command {
	var out, kind string
	cmd := &cobra.Command{
		Use:   "init DIR",
		Short: "Write a first target file from an operator's checkout",
		Long: `Write a first target file from an operator's checkout. Its comments say what was guessed.
Nothing is built or run, and no file is overwritten.`,
		Example: `  seatrial init .
  seatrial init ../orders-operator --kind Order --out orders.yaml`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return initTarget(cmd, args[0], cmp.Or(out, filepath.Join(args[0], targetFile)), kind)
		},
	}
	cmd.Flags().StringVar(&out, "out", "", "the file to write (default: DIR/seatrial.yaml)")
	cmd.Flags().StringVar(&kind, "kind", "", "the kind to test (default: the likeliest that has a size)")
	return cmd
}

func initTarget(cmd *cobra.Command, dir, file, kind string) error {
	for _, folder := range []string{dir, filepath.Dir(file)} {
		if info, err := os.Stat(folder); err != nil || !info.IsDir() {
			return fmt.Errorf("%s: there is no such folder", folder)
		}
	}
	draft, err := scaffold.Guess(dir, file, kind)
	if err != nil {
		return fmt.Errorf("%s: %w", dir, err)
	}
	text, err := draft.Target()
	if err != nil {
		return err
	}
	if err := createNew(file, text); err != nil {
		return err
	}
	written := file
	if draft.Sample != nil {
		sample := filepath.Join(filepath.Dir(file), draft.Resource)
		if err := createNew(sample, draft.Sample); err != nil {
			return errors.Join(err, os.Remove(file))
		}
		written += " and " + sample
	}
	w := cmd.OutOrStdout()
	fmt.Fprintf(w, "wrote %s, for the kind %s with its size in %s\n", written, draft.Kind, draft.Replicas)
	if _, err := lint(file, nil); err != nil {
		return fmt.Errorf("%w\nMend that by hand, and check with: seatrial lint %s", err, shellescape.Quote(file))
	}
	fmt.Fprintln(w, "Read its comments, which say what was guessed. Then:")
	if draft.Build == "" {
		fmt.Fprintln(w, "  build the operator, and name it under operator.command")
	}
	fmt.Fprintf(w, "  seatrial run scale-up --target %[1]s\n  seatrial certify --target %[1]s\n", shellescape.Quote(file))
	return nil
}

// createNew writes a file that does not exist yet.
func createNew(path string, data []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s: the file exists, and init overwrites nothing; name another with --out", path)
	} else if err != nil {
		return err
	}
	_, err = file.Write(data)
	if err = errors.Join(err, file.Close()); err != nil {
		os.Remove(path)
	}
	return err
}
