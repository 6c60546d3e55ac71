import { expect, test } from 'vitest';
import { answerFor } from '@/lib/capacity/allocation/flavor-answers';
import { findingsReport } from '@/lib/capacity/findings';
import { fitReport } from '@/lib/capacity/fit-report';
import { describeFit, describeOutlook } from '@/lib/capacity/fit-words';
import { capacityReport } from '@/lib/capacity/report';
import { describeSlots } from '@/lib/capacity/report-words';
import { cluster, flavor, host, start, vm } from '@/test/builders';
import { planOn } from '../planner';
import { describePlan } from './answer';
import { planRequestSchema } from './request';
import { reviewOf } from './review';

const PLAIN = flavor(8);
const GPU = flavor(8, 2, { 'pci_passthrough:alias': 'gpu:1' });
const DEFAULTS = ['ComputeCapabilitiesFilter', 'ImagePropertiesFilter'];

const cloud = (settings) => cluster([host('a'), host('b')], { flavors: [PLAIN, GPU], settings });
const slotsIn = (state) => capacityReport(state).flavors.map(describeSlots);

test.each([
  // The host refuses a device that it lacks, whichever filters are on.
  [{ unmodelledFilters: DEFAULTS }, ['8', 'at most 8']],
  [{ unmodelledFilters: ['SameHostFilter'] }, ['8', 'at most 8']],
  [{ unmodelledFilters: ['PciPassthroughFilter'] }, ['8', 'at most 8']],
  [{ policyAssumed: true }, ['8', 'at most 8']],
  [{ unmodelledFilters: ['SiteFilter'] }, ['at most 8', 'at most 8']],
])('only the slots that a filter could change are qualified: %j', (settings, slots) => {
  expect(slotsIn(cloud(settings))).toEqual(slots);
});

test('a fit names the filter that could refuse it, and a tenant gets no promise', () => {
  const state = cloud({ unmodelledFilters: ['PciPassthroughFilter'] });
  const report = fitReport(state, vm('new', GPU));
  expect(describeFit(report)).toBe('s8.2 may fit on a.');
  expect(describeOutlook(report)).toContain('Not all PCI devices and aliases are known');
  expect(describeFit(fitReport(state, vm('new', PLAIN)))).toBe('s8.1 fits on a.');
  expect(answerFor(state, 'default', GPU, '2026-01-01').answer).toBe('cannot-tell');
});

test.each([
  [DEFAULTS, false],
  [['DifferentHostFilter'], true],
])('a drain and the failure of a host under %j', async (unmodelledFilters, isQualified) => {
  const state = cloud({ unmodelledFilters });
  start(state, PLAIN, { on: 'a' });
  const request = planRequestSchema.parse({ goal: { kind: 'drain', hosts: ['a'] } });
  const plan = await planOn(state, request.goal, { now: () => 0 });
  const answer = describePlan(request.goal, plan, reviewOf(state, request, plan));
  expect(answer.includes('DifferentHostFilter, which may refuse a step.')).toBe(isQualified);
  const ruledOut = findingsReport(state).clear.map(({ id }) => id);
  expect(ruledOut.includes('host-failure')).toBe(!isQualified);
});
