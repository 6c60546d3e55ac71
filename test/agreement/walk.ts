import { attempt } from '@/lib/model/errors';
import { whyCold } from '@/lib/scheduler/cold';
import { imagineVm } from '@/lib/services/vms/draft';

/** About this many servers of the walk's own keep most hosts short of something. */
const USUAL_SERVERS = 22;
const NO = { answer: 'no' };

/** Each step gives what was asked, Headroom's prediction, and where Nova put the server, or null. */
export class Walk {
  /** The ids of its servers, in the order of their creation. */
  servers = [];

  constructor(headroom, nova, random) {
    Object.assign(this, { headroom, nova, random });
  }

  chance = (share) => this.random.next() < share;
  pick = (items) => items[Math.floor(this.random.next() * items.length)];

  step(number) {
    const deleting = (0.12 * this.servers.length) / USUAL_SERVERS;
    const roll = this.random.next();
    if (roll < deleting) return this.delete();
    if (this.servers.length === 0 || roll < 0.58) return this.boot(`walk-${number}`);
    return this.move(roll >= 0.83);
  }

  /** Chance alone would mostly name a host that refuses for a plain reason. */
  pickHost(predictions) {
    const all = [...predictions.keys()];
    const open = all.filter((host) => predictions.get(host).answer !== 'no');
    return this.pick(open.length > 0 && this.chance(0.4) ? open : all);
  }

  async boot(name) {
    const { headroom, nova } = this;
    const { state } = headroom;
    const flavor = this.pick(state.catalog.flavors);
    const image = this.chance(0.6) ? nova.images[0] : this.pick(nova.images);
    const zone = this.chance(0.1) ? this.pick(['az-a', 'az-b']) : undefined;
    const group = this.chance(0.12) ? this.pick(nova.groups) : undefined;
    const hasPort = this.chance(0.08);
    const vm = attempt(() =>
      imagineVm(state, {
        flavor: flavor.name,
        project: 'admin',
        zone,
        group: group?.name,
        image: state.settings.images.find(({ id }) => id === image.id)?.id,
        sriovNetworks: hasPort ? [nova.network['provider:physical_network']] : [],
      }),
    );
    const predictions = new Map(
      state.hosts.map((host) => [
        host.name,
        vm.error ? { ...NO, why: vm.error.message } : headroom.predict(vm.value, host.name),
      ]),
    );
    await headroom.markDelays(vm.value, predictions);
    const host = this.chance(0.8) ? this.pickHost(predictions) : undefined;
    const { answer, placement } = predictions.get(host) ?? NO;
    const isOwn = this.chance(0.6) && answer === 'yes' && !hasPort;

    const id = isOwn
      ? await headroom.carryOut('start', { ...vm.value, name }, { placement, image: image.id })
      : await nova.boot({ name, flavor, image, host, zone, group, hasPort });
    const place = await nova.placeOf(id);
    if (place) this.servers.push(id);
    else if (id) await nova.delete(id);
    if (!isOwn && place) await headroom.sync();

    // Where Nova chooses, any host that Headroom admits is right.
    const all = [...predictions.values()];
    const hopeful =
      all.find((each) => each.answer === 'yes') ?? all.find((each) => each.answer !== 'no') ?? NO;
    const terms = [image.name, zone, group?.name, hasPort && 'an SR-IOV port'].filter(Boolean);
    return {
      kind: 'boot',
      asked: `${flavor.name} (${terms.join(', ')}) on ${host ?? 'any host'}`,
      isOwn,
      prediction: predictions.get(host ?? place?.host) ?? hopeful,
      place,
    };
  }

  async move(cold) {
    const { headroom, nova } = this;
    const id = this.pick(this.servers);
    if (cold && this.chance(0.1) && headroom.state.vm(id).state === 'running') {
      await nova.stop(id);
      await headroom.sync();
    }
    const { state } = headroom;
    const vm = { ...state.vm(id), ...(cold && { movesCold: true }) };
    const cause = cold ? null : whyCold(state, vm);
    const others = state.hosts.filter(({ name }) => name !== vm.placement.host);
    const predictions = new Map(
      others.map(({ name }) => [name, cause ? { ...NO, why: cause } : headroom.predict(vm, name)]),
    );
    await headroom.markDelays(vm, predictions);
    const host = this.pickHost(predictions);
    const prediction = predictions.get(host);
    const isOwn = this.chance(0.6) && prediction.answer === 'yes';

    if (isOwn) await headroom.carryOut('migrate', vm, { placement: prediction.placement, cold });
    else await nova.move(id, host, cold);
    const place = await nova.placeOf(id);
    if (!place) await this.remove(id);
    if (!isOwn && place?.host !== vm.placement.host) await headroom.sync();
    return {
      kind: cold ? 'cold move' : 'live move',
      asked: `${vm.name} (${vm.flavor.name}) from ${vm.placement.host} to ${host}`,
      isOwn,
      prediction,
      place: place?.host === host ? place : null,
    };
  }

  async delete() {
    const { headroom, nova } = this;
    const vm = headroom.state.vm(this.pick(this.servers));
    const isOwn = this.chance(0.5);
    if (isOwn) {
      await headroom.carryOut('delete', vm);
      await nova.deletePortOf(vm.id);
      this.servers = this.servers.filter((each) => each !== vm.id);
    } else {
      await this.remove(vm.id);
      await headroom.sync();
    }
    return { kind: 'delete', asked: vm.name, isOwn };
  }

  async remove(id) {
    await this.nova.delete(id);
    this.servers = this.servers.filter((each) => each !== id);
  }
}
