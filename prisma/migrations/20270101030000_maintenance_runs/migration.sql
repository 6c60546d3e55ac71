CREATE TYPE "MaintenanceState" AS ENUM ('ready', 'running', 'paused', 'done', 'cancelled');

CREATE TABLE "MaintenanceRun" (
    "id" TEXT NOT NULL,
    "clusterId" TEXT NOT NULL,
    "terms" JSONB NOT NULL,
    "sealedWebhook" TEXT,
    "webhookOrigin" TEXT,
    "state" "MaintenanceState" NOT NULL DEFAULT 'ready',
    "note" TEXT,
    "outline" JSONB,
    "isOutlineDue" BOOLEAN NOT NULL DEFAULT true,
    "progress" JSONB NOT NULL,
    "readAfter" INTEGER,
    "lookAt" TIMESTAMPTZ,
    "version" INTEGER NOT NULL DEFAULT 0,
    "requestedBy" TEXT NOT NULL,
    "runBy" TEXT,
    "createdAt" TIMESTAMPTZ NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "startedAt" TIMESTAMPTZ,
    "endedAt" TIMESTAMPTZ,

    CONSTRAINT "MaintenanceRun_pkey" PRIMARY KEY ("id"),
    CONSTRAINT "MaintenanceRun_clusterId_fkey" FOREIGN KEY ("clusterId") REFERENCES "Cluster"("id")
        ON DELETE CASCADE ON UPDATE CASCADE
);
CREATE INDEX "MaintenanceRun_clusterId_createdAt_idx" ON "MaintenanceRun"("clusterId", "createdAt");

ALTER TABLE "Operation"
    ADD COLUMN "maintenanceId" TEXT,
    ADD CONSTRAINT "Operation_maintenanceId_fkey" FOREIGN KEY ("maintenanceId")
        REFERENCES "MaintenanceRun"("id") ON DELETE SET NULL ON UPDATE CASCADE;
CREATE INDEX "Operation_maintenanceId_finishedAt_idx" ON "Operation"("maintenanceId", "finishedAt");
