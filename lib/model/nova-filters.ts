/* Names that `unmodelledFilters` may hold, and that mean more to us than a name. */

export const CAPABILITIES_FILTER = 'ComputeCapabilitiesFilter';
export const PCI_FILTER = 'PciPassthroughFilter';

/** A request filter, which reads the segments of a server's networks. */
export const ROUTED_NETWORKS = 'routed_networks_filter';
