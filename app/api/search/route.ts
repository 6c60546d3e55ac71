import { respond } from '@/app/_server/doors';
import { search } from '@/lib/services/search';

export function GET(request: Request): Promise<Response> {
  const text = new URL(request.url).searchParams.get('q') ?? '';
  return respond(async (actor) => Response.json(await search(actor, text)));
}
