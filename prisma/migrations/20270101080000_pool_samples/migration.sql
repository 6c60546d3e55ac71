CREATE TABLE "PoolSample" (
    "clusterId" TEXT NOT NULL,
    "day" TEXT NOT NULL,
    "at" TIMESTAMPTZ NOT NULL,
    "catalogRevision" INTEGER NOT NULL,
    "source" TEXT NOT NULL,
    "scopes" JSONB NOT NULL,
    "standbyHostHours" INTEGER NOT NULL DEFAULT 0,
    "savedWattHours" INTEGER NOT NULL DEFAULT 0,

    CONSTRAINT "PoolSample_pkey" PRIMARY KEY ("clusterId", "day"),
    CONSTRAINT "PoolSample_clusterId_fkey" FOREIGN KEY ("clusterId") REFERENCES "Cluster"("id")
        ON DELETE CASCADE ON UPDATE CASCADE
);
