/** What a VM was measured to use over a period. */
export interface VmUse {
  /** How many days have samples. */
  days: number;
  /** The mean, in percent of the VM's vCPUs. */
  cpuPercent: number;
  peakCpuPercent: number;
  /** Null where the source does not report memory. */
  peakMemoryMiB: number | null;
  simulated: boolean;
}
