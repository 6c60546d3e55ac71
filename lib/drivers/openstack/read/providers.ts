import { z } from 'zod';
import { nullOn } from '@/lib/drivers/http/failures';
import { route } from '@/lib/drivers/http/replies';
import type { Inventory } from '@/lib/formats/nova/host';
import type { Session } from '../api/session';

const providerSchema = z.object({
  uuid: z.string(),
  name: z.string(),
  generation: z.number(),
  root_provider_uuid: z.string(),
});
export type Provider = z.output<typeof providerSchema>;

const inventorySchema = z.object({
  total: z.number(),
  reserved: z.number(),
  allocation_ratio: z.number(),
});

const inventoriesSchema = z.object({ inventories: z.record(z.string(), inventorySchema) });
const traitsSchema = z.object({ traits: z.array(z.string()) });

interface Stock {
  /** By resource class. */
  inventories: Record<string, Inventory>;
  traits: string[];
}

/** Placement raises a provider's generation at each change, so only those are read again. */
export class Providers {
  private readonly known = new Map<string, { generation: number; stock: Stock }>();

  constructor(private readonly session: Session) {}

  async list(): Promise<Provider[]> {
    const schema = z.object({ resource_providers: z.array(providerSchema) });
    return (await this.session.get('placement', '/resource_providers', schema)).resource_providers;
  }

  async stockOf({ uuid, generation }: Provider): Promise<Stock> {
    const known = this.known.get(uuid);
    if (known?.generation === generation) return known.stock;
    const stock = await nullOn([404], this.readStock(route`/resource_providers/${uuid}`));
    if (stock) this.known.set(uuid, { generation, stock });
    return stock ?? { inventories: {}, traits: [] };
  }

  private async readStock(path: string): Promise<Stock> {
    const inventories = await this.session.get(
      'placement',
      `${path}/inventories`,
      inventoriesSchema,
    );
    const traits = await this.session.get('placement', `${path}/traits`, traitsSchema);
    return { ...inventories, ...traits };
  }
}
