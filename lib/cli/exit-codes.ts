/** Scripts rely on these: add to them, and never renumber. */
export const EXIT = {
  refused: 1,
  findings: 2,
  noAnswer: 3,
  usage: 64,
  unavailable: 69,
  failed: 70,
  settings: 78,
} as const;

export const EXIT_CODES_HELP = `
Exit codes:
  0   done
  ${EXIT.refused}   refused: the input is wrong, or the state of things does not allow it
  ${EXIT.findings}   check found something serious
  ${EXIT.noAnswer}   with --strict: the VM does not fit, or there is no plan
  ${EXIT.usage}  the command or an option is wrong
  ${EXIT.unavailable}  the database cannot be reached, so a later try may work
  ${EXIT.failed}  a fault in Headroom, or a stop that had to be forced
  ${EXIT.settings}  a setting is wrong`;

/** A failure with a code of its own. Any `HeadroomError` exits with `refused`. */
export class Exit extends Error {
  constructor(
    readonly exitCode: number,
    message: string,
  ) {
    super(message);
  }
}
