import { itemAt, sum } from '@/lib/model/collections';
import type { Vm } from '@/lib/model/vm';
import type { Place } from '../board';
import type { Gauge } from './gauges';

interface Reading {
  gauge: Gauge;
  /** By the host's position on the board. */
  capacities: number[];
  used: number[];
  meanCapacity: number;
  meanLevel: number;
}

/**
 * How full each enabled host is. A host's strain is the square of its distance from the mean,
 * weighed by its size, so that a move from a fuller host to an emptier one lowers the total.
 */
export class Levels {
  private readonly readings: Reading[];

  constructor(places: readonly Place[], gauges: Gauge[]) {
    const hosts = places.map(({ site }) => site.host);
    this.readings = gauges.flatMap((gauge) => {
      const capacities = hosts.map((host) =>
        host.spec.status === 'enabled' && host.spec.known !== 'name' ? gauge.capacity(host) : 0,
      );
      const used = hosts.map((host, at) => (itemAt(capacities, at) > 0 ? gauge.used(host) : 0));
      const total = sum(capacities, (capacity) => capacity);
      if (total === 0) return [];
      const meanCapacity = total / capacities.filter((capacity) => capacity > 0).length;
      const meanLevel = sum(used, (amount) => amount) / total;
      return { gauge, capacities, used, meanCapacity, meanLevel };
    });
  }

  /** The standard deviation of the hosts' levels, in percentage points to one decimal. */
  get spread(): number {
    const variances = this.readings.map((reading) => {
      const members = [...reading.capacities.keys()].filter((at) => takesPart(reading, at));
      return sum(members, (at) => strainOf(reading, at, 0)) / members.length;
    });
    const variance = sum(variances, (each) => each) / Math.max(1, variances.length);
    return Math.round(1000 * Math.sqrt(variance)) / 10;
  }

  amountsOf(vm: Vm): number[] {
    return this.readings.map(({ gauge }) => gauge.amount(vm));
  }

  /** How much the strain falls if a host gains (+1) or loses (-1) a VM. -Infinity if it takes no part. */
  relief({ position }: Place, amounts: number[], sign: 1 | -1): number {
    let relief = 0;
    for (const [index, reading] of this.readings.entries()) {
      const change = sign * itemAt(amounts, index);
      if (change === 0) continue;
      if (!takesPart(reading, position)) return -Infinity;
      relief += strainOf(reading, position, 0) - strainOf(reading, position, change);
    }
    return relief;
  }

  move(vm: Vm, from: Place, to: Place): void {
    for (const { gauge, used } of this.readings) {
      used[from.position] = itemAt(used, from.position) - gauge.amount(vm);
      used[to.position] = itemAt(used, to.position) + gauge.amount(vm);
    }
  }
}

function takesPart({ capacities }: Reading, position: number): boolean {
  return itemAt(capacities, position) > 0;
}

function strainOf(reading: Reading, position: number, change: number): number {
  const capacity = itemAt(reading.capacities, position);
  const level = (itemAt(reading.used, position) + change) / capacity;
  return (capacity / reading.meanCapacity) * (level - reading.meanLevel) ** 2;
}
