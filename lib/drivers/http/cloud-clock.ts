import type { Reply } from './http-client';

/** A cloud stamps its records by its own clock, which may differ from ours by any amount. */
export class CloudClock {
  private aheadMs = 0;

  /** The header is in whole seconds and a little old, so our reckoning is never ahead. */
  note(reply: Reply): void {
    const stamped = Date.parse(reply.header('date') ?? '');
    if (!Number.isNaN(stamped)) this.aheadMs = stamped - Date.now();
  }

  /** What the cloud's clock showed at a moment of ours, in epoch milliseconds. */
  at(moment: Date): number {
    return moment.getTime() + this.aheadMs;
  }

  now(): number {
    return this.at(new Date());
  }
}
