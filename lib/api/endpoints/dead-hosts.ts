import { z } from 'zod';
import { conflict } from '@/lib/model/errors';
import type { Actor } from '@/lib/model/user';
import { PRIORITIES } from '@/lib/model/vm';
import { confirmHostOff, FENCERS } from '@/lib/services/operations/fence';
import { type DeadHost, viewDeadHost } from '@/lib/services/queries/dead-host';
import { getHost } from '@/lib/services/queries/hosts';
import { endpoint } from '../endpoint';

const deadHostReply = z
  .object({
    vms: z
      .array(
        z.object({
          id: z.string(),
          name: z.string(),
          project: z.string(),
          flavor: z.string(),
          lastState: z.string(),
          highlyAvailable: z.boolean(),
          priority: z.enum(PRIORITIES).nullable(),
          mayLoseDisk: z
            .boolean()
            .describe("It is evacuated only if the goal's `rebuild` names it."),
          obstacle: z
            .string()
            .nullable()
            .describe('Why it cannot be evacuated whatever room there is.'),
        }),
      )
      .describe('By project, the most urgent first.'),
    fence: z
      .object({ by: z.string(), at: z.string() })
      .nullable()
      .describe('Who has confirmed that it is off.'),
    unavailable: z.string().nullable().describe('Why Headroom evacuates nothing on this platform.'),
  })
  .meta({ id: 'DeadHost' });

async function showDeadHost(actor: Actor, cluster: string, name: string): Promise<DeadHost> {
  const dead = await viewDeadHost(actor, cluster, name);
  if (dead) return dead;
  const { spec } = await getHost(actor, cluster, name);
  throw conflict(`${spec.name} is not down.`);
}

export const deadHostEndpoints = [
  endpoint({
    id: 'getDeadHost',
    route: 'GET /clusters/{cluster}/hosts/{name}/evacuation',
    summary: 'List the VMs that are down with a host',
    description: 'To give them new hosts, create a plan with the goal `evacuate`.',
    reply: deadHostReply,
    run: ({ actor, at }) => showDeadHost(actor, at.cluster, at.name),
  }),
  endpoint({
    id: 'confirmHostOff',
    route: 'POST /clusters/{cluster}/hosts/{name}/fence',
    needs: 'operate',
    summary: 'Confirm that a host which is down is off',
    description:
      'No evacuation is sent before this. The host is disabled until it is returned to service.',
    body: z.strictObject({
      by: z
        .enum(FENCERS)
        .describe(
          "`person` is the word of the key's owner. `webhook` has the power webhook switch it off.",
        ),
    }),
    example: { by: 'person' },
    reply: deadHostReply,
    async run({ actor, at, body }) {
      await confirmHostOff(actor, at.cluster, at.name, body.by);
      return showDeadHost(actor, at.cluster, at.name);
    },
  }),
];
