import { z } from 'zod';
import { everyPool, type Forecast } from '@/lib/capacity/forecast/forecast';
import { SCOPE_KINDS } from '@/lib/capacity/forecast/scopes';
import { describeForecast, describeRunOut, limitsOf } from '@/lib/capacity/forecast/words';
import { integer, names, time } from './common';

const days = integer.nullable();

export const forecastReply = z
  .object({
    at: time.nullable().describe('When the pools were last counted.'),
    answer: z.string(),
    limits: names.describe('What it cannot show.'),
    pools: z
      .array(
        z.object({
          scope: z.enum(SCOPE_KINDS),
          name: z.string().describe('Of the aggregate or flavor.'),
          pool: z
            .string()
            .describe('`dedicated-cpus`, `shared-vcpus`, `memory` in MiB, or a kind of device.'),
          used: z.number(),
          room: z.number(),
          isPartlyKnown: z.boolean().describe('There may be more room.'),
          growthPerDay: z.number().nullable().describe('Null on too little history.'),
          daysLeft: z
            .object({ earliest: days, likely: days, latest: days })
            .nullable()
            .describe(
              'With its 80% range. Null on too little history, and a null day is over a year away.',
            ),
          runsOut: z.string(),
        }),
      )
      .describe('The first to run out first.'),
  })
  .meta({ id: 'Forecast' });

export function showForecast(forecast: Forecast): z.input<typeof forecastReply> {
  const pools = everyPool(forecast).flatMap(({ scope, pool }) => {
    if (!pool) return [];
    return {
      ...pool,
      scope: scope.kind,
      name: scope.name,
      isPartlyKnown: scope.isPartlyKnown,
      growthPerDay: pool.outlook?.trend.perDay ?? null,
      daysLeft: pool.outlook?.runOut ?? null,
      runsOut: describeRunOut(scope, pool),
    };
  });
  return { at: forecast.at, answer: describeForecast(forecast), limits: limitsOf(forecast), pools };
}
