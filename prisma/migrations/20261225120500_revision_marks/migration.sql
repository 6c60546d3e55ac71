-- CreateTable
CREATE TABLE "RevisionMark" (
    "clusterId" TEXT NOT NULL,
    "revision" INTEGER NOT NULL,
    "at" TIMESTAMPTZ NOT NULL,

    CONSTRAINT "RevisionMark_pkey" PRIMARY KEY ("clusterId")
);

-- AddForeignKey
ALTER TABLE "RevisionMark" ADD CONSTRAINT "RevisionMark_clusterId_fkey" FOREIGN KEY ("clusterId") REFERENCES "Cluster"("id") ON DELETE CASCADE ON UPDATE CASCADE;
