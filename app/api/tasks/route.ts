import { respond } from '@/app/_server/doors';
import { listTasks } from '@/lib/services/operations/list';

export function GET(): Promise<Response> {
  return respond(async (actor) => Response.json(await listTasks(actor)));
}
