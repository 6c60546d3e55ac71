import { expect, onTestFinished, test, vi } from 'vitest';
import { reportFailure } from '../failure';
import { createProgram } from './program';

const withSubcommands = (command) => [command, ...command.commands.flatMap(withSubcommands)];

function helpOf(command) {
  let help = '';
  command.configureOutput({ writeOut: (text) => (help += text) }).outputHelp();
  return help;
}

test.each(withSubcommands(createProgram()).map((command) => [command.name(), command]))(
  '%s has examples, and they parse',
  async (_name, command) => {
    const examples = [...helpOf(command).matchAll(/^ {2}headroom ([^|<>\n]+)/gm)];
    expect(examples).not.toEqual([]);
    for (const [, line] of examples.filter(([, line]) => !line.startsWith('help'))) {
      const program = createProgram();
      const action = vi.fn();
      for (const each of withSubcommands(program))
        if (each.commands.length === 0) each.action(action);
      await program.parseAsync(line.trim().split(' '), { from: 'user' });
      expect(action).toHaveBeenCalledOnce();
    }
  },
);

test.each([
  ['bakup file', 64, "unknown command 'bakup'"],
  ['calc ratio --ratio many', 64, 'It must be a number.'],
  ['check no-such-file.json', 1, 'Cannot read no-such-file.json'],
])('%s exits with %i', async (line, exitCode, words) => {
  const printed = vi.spyOn(console, 'error').mockImplementation(() => {});
  onTestFinished(() => printed.mockRestore());
  const error = await createProgram()
    .parseAsync(line.split(' '), { from: 'user' })
    .catch((thrown) => thrown);
  expect(reportFailure(error, true)).toBe(exitCode);
  expect(JSON.parse(printed.mock.lastCall[0])).toMatchObject({
    error: { exitCode, message: expect.stringContaining(words) },
  });
});
