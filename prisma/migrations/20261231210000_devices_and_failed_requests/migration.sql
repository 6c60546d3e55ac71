-- AlterTable
ALTER TABLE "Vm" ADD COLUMN     "devices" JSONB;

-- CreateTable
CREATE TABLE "FailedRequest" (
    "clusterId" TEXT NOT NULL,
    "cloudId" TEXT NOT NULL,
    "vmName" TEXT NOT NULL,
    "project" TEXT NOT NULL,
    "flavor" TEXT NOT NULL,
    "requestId" TEXT,
    "at" TIMESTAMPTZ NOT NULL,
    "fault" TEXT NOT NULL,
    "cause" TEXT NOT NULL,
    "reason" TEXT NOT NULL,

    CONSTRAINT "FailedRequest_pkey" PRIMARY KEY ("clusterId","cloudId")
);

-- CreateIndex
CREATE INDEX "FailedRequest_clusterId_at_idx" ON "FailedRequest"("clusterId", "at");

-- CreateIndex
CREATE INDEX "FailedRequest_requestId_idx" ON "FailedRequest"("requestId");

-- AddForeignKey
ALTER TABLE "FailedRequest" ADD CONSTRAINT "FailedRequest_clusterId_fkey" FOREIGN KEY ("clusterId") REFERENCES "Cluster"("id") ON DELETE CASCADE ON UPDATE CASCADE;
