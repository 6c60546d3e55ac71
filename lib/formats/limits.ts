/** A snapshot of 10,000 hosts and 100,000 VMs takes about a fifth of this. */
export const MAX_FILE_BYTES = 256 * 1024 ** 2;

/** For files about one host. The largest machines print well under 1 MiB. */
export const MAX_HOST_FILE_BYTES = 8 * 1024 ** 2;

/** Levels of JSON or XML. A snapshot has 7, and `virsh capabilities` has about as many. */
export const MAX_NESTING = 32;
