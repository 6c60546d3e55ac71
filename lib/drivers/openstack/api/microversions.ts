/* A microversion is given by its second number alone: 93 stands for 2.93. */

/** Ussuri's highest. The scheduler models no older Nova. */
export const OLDEST_MICROVERSION = 87;

/** The newest whose changes Headroom knows. */
export const NEWEST_MICROVERSION = 100;

/** The last whose list of hypervisors has their CPUs, and does not call each host for its uptime. */
export const PLAIN_HYPERVISORS = 87;

/** The last that stores any extra spec. Later ones refuse `hw:cpu_priority`. */
export const UNCHECKED_SPECS = 85;

export const UNSHELVE_TO_HOST = 91;

/** The last whose evacuation starts a server that ran. Later ones leave every server stopped. */
export const EVACUATES_TO_FORMER_STATE = 94;
export const SHOWS_REQUESTED_ZONE = 96;

export const SHOWS_IMAGE_PROPERTIES = 98;

/** Nova's releases by their highest microversion. Some releases added none. */
const RELEASES = [
  { highest: 104, releases: [34] },
  { highest: 101, releases: [33] },
  { highest: 100, releases: [31, 32] },
  { highest: 96, releases: [29, 30] },
  { highest: 95, releases: [27, 28] },
  { highest: 93, releases: [26] },
  { highest: 90, releases: [24, 25] },
  { highest: 88, releases: [23] },
  { highest: 87, releases: [21, 22] },
];

/** The releases that offer this microversion as their highest, oldest first. */
export function releasesOffering(microversion: number): number[] {
  return RELEASES.find(({ highest }) => microversion >= highest)?.releases ?? [];
}
