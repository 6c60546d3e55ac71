import { beforeSending } from './failures';

/** A token, fetched when first needed and again when it has run out. Callers share one fetch. */
export class Renewable<Token extends { renewAt: number }> {
  private token: Token | undefined;
  private fetching: Promise<Token> | undefined;

  constructor(private readonly fetchToken: () => Promise<Token>) {}

  async get(): Promise<Token> {
    if (this.token && Date.now() < this.token.renewAt) return this.token;
    this.fetching ??= this.fetchToken().finally(() => {
      this.fetching = undefined;
    });
    this.token = await this.fetching;
    return this.token;
  }

  /** A 401 means that nothing was done, so even a write may go again with a new token. */
  async use<Reply extends { status: number }>(
    send: (token: Token) => Promise<Reply>,
  ): Promise<Reply> {
    const token = await beforeSending(() => this.get());
    const reply = await send(token);
    if (reply.status !== 401) return reply;
    if (this.token === token) this.token = undefined;
    return send(await beforeSending(() => this.get()));
  }
}
