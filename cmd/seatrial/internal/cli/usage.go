package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/seatrial/seatrial/internal/suggest"
)

// explainMistakes makes a command, and those under it, answer a wrong command line with the fix.
func explainMistakes(cmd *cobra.Command) {
	cmd.SetFlagErrorFunc(explainFlag)
	switch check := cmd.Args; {
	case cmd.HasSubCommands():
		// Left to itself, cobra would take a mistyped command for an argument, and print help with status 0.
		cmd.Args, cmd.RunE = unknownCommand, func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
	case check != nil:
		cmd.Args = func(cmd *cobra.Command, args []string) error {
			switch {
			case check(cmd, args) == nil:
				return nil
			case len(args) == 0:
				return withUsage(cmd, errors.New("an argument is missing"))
			case check(cmd, args[:len(args)-1]) == nil || check(cmd, nil) == nil:
				return withUsage(cmd, fmt.Errorf("the argument %q is one too many", args[len(args)-1]))
			}
			return withUsage(cmd, check(cmd, args))
		}
	}
	for _, under := range cmd.Commands() {
		explainMistakes(under)
	}
}

func withUsage(cmd *cobra.Command, err error) error {
	if cmd.HasSubCommands() {
		return fmt.Errorf("%w\n\"%s --help\" lists the commands", err, cmd.CommandPath())
	}
	return fmt.Errorf("%w\nusage: %s; --help says more", err, cmd.UseLine())
}

func unknownCommand(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	var names []string
	for _, under := range cmd.Commands() {
		if !under.Hidden {
			names = append(names, under.Name())
		}
	}
	return withUsage(cmd, suggest.Unknown("command", args[0], names))
}

// forms words the types of flag whose own errors speak of Go's parsers.
var forms = map[string]string{"int": "a whole number", "int64": "a whole number", "bool": "true or false",
	"duration": "a time such as 90s or 10m"}

func explainFlag(cmd *cobra.Command, err error) error {
	// The flags of a mistyped command are not the mistake.
	if args := cmd.Flags().Args(); cmd.HasSubCommands() && len(args) > 0 {
		return unknownCommand(cmd, args)
	}
	if invalid, ok := errors.AsType[*pflag.InvalidValueError](err); ok {
		if form := forms[invalid.GetFlag().Value.Type()]; form != "" {
			return fmt.Errorf("--%s needs %s, not %q", invalid.GetFlag().Name, form, invalid.GetValue())
		}
	}
	unknown, ok := errors.AsType[*pflag.NotExistError](err)
	if !ok {
		return withUsage(cmd, err)
	}
	typed := "--" + unknown.GetSpecifiedName()
	if letters, _, _ := strings.Cut(unknown.GetSpecifiedShortnames(), "="); letters != "" {
		typed = "-" + letters
	}
	var names []string
	cmd.Flags().VisitAll(func(flag *pflag.Flag) { names = append(names, "--"+flag.Name) })
	return withUsage(cmd, suggest.Unknown("flag", typed, names))
}

// helpCommand differs from cobra's in that an unknown topic is an error.
func helpCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "help [COMMAND]",
		Short:   "Show a command's flags and examples",
		Example: "  seatrial help run",
		ValidArgsFunction: func(cmd *cobra.Command, _ []string, _ string) (names []string, _ cobra.ShellCompDirective) {
			for _, topic := range cmd.Root().Commands() {
				if topic.IsAvailableCommand() {
					names = append(names, topic.Name())
				}
			}
			return names, cobra.ShellCompDirectiveNoFileComp
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			topic, rest, err := cmd.Root().Find(args)
			if err == nil && topic.HasSubCommands() {
				err = unknownCommand(topic, rest)
			}
			if err != nil {
				return err
			}
			topic.InitDefaultHelpFlag()
			return topic.Help()
		},
	}
}
