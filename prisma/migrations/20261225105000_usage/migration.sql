-- CreateTable
CREATE TABLE "UsageRollup" (
    "clusterId" TEXT NOT NULL,
    "subject" TEXT NOT NULL,
    "key" TEXT NOT NULL,
    "period" TEXT NOT NULL,
    "at" TIMESTAMPTZ NOT NULL,
    "samples" INTEGER NOT NULL,
    "cpuPercent" DOUBLE PRECISION NOT NULL,
    "peakCpuPercent" DOUBLE PRECISION NOT NULL,
    "peakMemoryMiB" INTEGER,
    "simulated" BOOLEAN NOT NULL,

    CONSTRAINT "UsageRollup_pkey" PRIMARY KEY ("clusterId","subject","period","key","at")
);

-- CreateTable
CREATE TABLE "CapacitySample" (
    "clusterId" TEXT NOT NULL,
    "at" TIMESTAMPTZ NOT NULL,
    "figures" JSONB NOT NULL,

    CONSTRAINT "CapacitySample_pkey" PRIMARY KEY ("clusterId","at")
);

-- CreateTable
CREATE TABLE "UsageSource" (
    "clusterId" TEXT NOT NULL,
    "settings" JSONB NOT NULL,

    CONSTRAINT "UsageSource_pkey" PRIMARY KEY ("clusterId")
);

-- AddForeignKey
ALTER TABLE "UsageRollup" ADD CONSTRAINT "UsageRollup_clusterId_fkey" FOREIGN KEY ("clusterId") REFERENCES "Cluster"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "CapacitySample" ADD CONSTRAINT "CapacitySample_clusterId_fkey" FOREIGN KEY ("clusterId") REFERENCES "Cluster"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "UsageSource" ADD CONSTRAINT "UsageSource_clusterId_fkey" FOREIGN KEY ("clusterId") REFERENCES "Cluster"("id") ON DELETE CASCADE ON UPDATE CASCADE;
