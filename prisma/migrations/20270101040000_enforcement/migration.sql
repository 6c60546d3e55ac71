CREATE TABLE "Enforcement" (
    "clusterId" TEXT NOT NULL,
    "rule" TEXT NOT NULL,
    "decision" JSONB NOT NULL,
    "approved" TEXT[],
    "error" TEXT,
    "isDrifting" BOOLEAN NOT NULL DEFAULT false,
    "requestedBy" TEXT NOT NULL,
    "changedAt" TIMESTAMPTZ NOT NULL,

    CONSTRAINT "Enforcement_pkey" PRIMARY KEY ("clusterId", "rule"),
    CONSTRAINT "Enforcement_clusterId_fkey" FOREIGN KEY ("clusterId") REFERENCES "Cluster"("id")
        ON DELETE CASCADE ON UPDATE CASCADE
);
