import { z } from 'zod';
import { ENFORCEABLE_RULES, type EnforceableRule } from '@/lib/model/enforcement';
import { notFound } from '@/lib/model/errors';
import { labelSchema } from '@/lib/model/fields';
import {
  askedSchema,
  enforceRule,
  listRules,
  RULE_STATES,
  reviewRule,
} from '@/lib/services/enforcement/review';
import { endpoint } from '../endpoint';
import { names } from '../replies/common';

const statusReply = z.object({
  rule: z.enum(ENFORCEABLE_RULES),
  label: z.string(),
  state: z.enum(RULE_STATES).describe('`enforced` only while the last read of the cloud shows it.'),
  answer: z.string(),
  error: z.string().nullable().describe('Why the last try to change the cloud stopped.'),
});

const reviewReply = statusReply
  .extend({
    refusal: z.string().nullable().describe('Why nothing can be applied.'),
    diff: z.array(z.object({ about: z.string(), lines: names })),
    commands: names.describe('The same changes, for the `openstack` client.'),
    aboutVms: z.string().nullable(),
    vms: z
      .array(z.object({ id: z.string(), name: z.string(), host: z.string().nullable() }))
      .describe('Those that are older than the rule, or that go on asking for it after undoing.'),
    fingerprint: z.string(),
  })
  .meta({ id: 'RuleReview' });

function ruleNamed(name: string): EnforceableRule {
  const rule = ENFORCEABLE_RULES.find((each) => each === name);
  if (!rule) throw notFound(`The rule ${name}`);
  return rule;
}

export const enforcementEndpoints = [
  endpoint({
    id: 'getEnforcement',
    route: 'GET /clusters/{cluster}/enforcement',
    summary: "Say which of Headroom's rules the cloud enforces",
    reply: z.object({
      unavailable: z.string().nullable(),
      rules: z.array(statusReply),
      emptyProviders: z
        .object({ hosts: names, script: z.string() })
        .nullable()
        .describe('What undoing has left in Placement, and a script that deletes it.'),
    }),
    run: ({ actor, at }) => listRules(actor, at.cluster),
  }),
  endpoint({
    id: 'reviewRule',
    route: 'POST /clusters/{cluster}/enforcement/{rule}/review',
    needs: 'see-clusters',
    summary: 'Show the changes that enforcing a rule, or undoing it, would make',
    description: `It changes nothing. The rules are ${ENFORCEABLE_RULES.join(', ')}.`,
    body: askedSchema,
    example: { undo: false },
    reply: reviewReply,
    run: ({ actor, at, body }) => reviewRule(actor, at.cluster, ruleNamed(at.rule), body),
  }),
  endpoint({
    id: 'applyRule',
    route: 'POST /clusters/{cluster}/enforcement/{rule}/apply',
    summary: 'Make the changes that were reviewed',
    description: 'Read the rules until this one is no longer `applying`.',
    body: askedSchema.extend({
      fingerprint: labelSchema.describe(
        "The review's. Nothing is applied if the changes are now others.",
      ),
    }),
    example: { fingerprint: 'from the review' },
    reply: statusReply,
    status: 202,
    async run({ actor, at, body: { fingerprint, ...asked } }) {
      const rule = ruleNamed(at.rule);
      await enforceRule(actor, at.cluster, rule, asked, fingerprint);
      return reviewRule(actor, at.cluster, rule, asked);
    },
  }),
];
