-- AlterTable
ALTER TABLE "CapacitySample" ADD COLUMN     "simulated" BOOLEAN NOT NULL DEFAULT false;

-- AlterTable
ALTER TABLE "UsageRollup" ADD COLUMN     "lastAt" TIMESTAMPTZ NOT NULL DEFAULT CURRENT_TIMESTAMP,
ALTER COLUMN "peakMemoryMiB" SET DATA TYPE DOUBLE PRECISION;

-- AlterTable
ALTER TABLE "UsageSource" ADD COLUMN     "error" TEXT,
ADD COLUMN     "fetchedAt" TIMESTAMPTZ,
ADD COLUMN     "sealedSecret" TEXT,
ADD COLUMN     "triedAt" TIMESTAMPTZ;

-- CreateIndex
CREATE INDEX "UsageRollup_clusterId_subject_period_at_idx" ON "UsageRollup"("clusterId", "subject", "period", "at");
