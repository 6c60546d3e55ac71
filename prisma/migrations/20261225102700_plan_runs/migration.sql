-- CreateEnum
CREATE TYPE "RunState" AS ENUM ('new', 'stepping', 'running', 'paused', 'done', 'failed', 'cancelled');

-- DropIndex
DROP INDEX "Operation_planId_idx";

-- AlterTable
ALTER TABLE "Operation" ADD COLUMN     "memoryMiB" INTEGER NOT NULL;

-- AlterTable
ALTER TABLE "Plan" DROP COLUMN "goal",
ADD COLUMN     "changedAt" TIMESTAMPTZ NOT NULL,
ADD COLUMN     "listed" BOOLEAN NOT NULL DEFAULT true,
ADD COLUMN     "progress" JSONB,
ADD COLUMN     "request" JSONB NOT NULL,
ADD COLUMN     "resumesId" TEXT,
ADD COLUMN     "review" JSONB,
ADD COLUMN     "run" "RunState" NOT NULL DEFAULT 'new',
ADD COLUMN     "runBy" TEXT,
ADD COLUMN     "runNote" TEXT,
ADD COLUMN     "stopRequested" BOOLEAN NOT NULL DEFAULT false;

-- CreateTable
CREATE TABLE "Recommendation" (
    "clusterId" TEXT NOT NULL,
    "revision" INTEGER NOT NULL,
    "startsPlanId" TEXT,
    "goalPlanId" TEXT,
    "error" TEXT,
    "checkedAt" TIMESTAMPTZ NOT NULL,

    CONSTRAINT "Recommendation_pkey" PRIMARY KEY ("clusterId")
);

-- CreateTable
CREATE TABLE "StartRequest" (
    "clusterId" TEXT NOT NULL,
    "vmId" TEXT NOT NULL,
    "revision" INTEGER NOT NULL,
    "requestedBy" TEXT NOT NULL,
    "createdAt" TIMESTAMPTZ NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "StartRequest_pkey" PRIMARY KEY ("clusterId","vmId")
);

-- CreateIndex
CREATE UNIQUE INDEX "Operation_planId_planStep_key" ON "Operation"("planId", "planStep");

-- CreateIndex
CREATE INDEX "Plan_clusterId_run_idx" ON "Plan"("clusterId", "run");

-- AddForeignKey
ALTER TABLE "Recommendation" ADD CONSTRAINT "Recommendation_clusterId_fkey" FOREIGN KEY ("clusterId") REFERENCES "Cluster"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "StartRequest" ADD CONSTRAINT "StartRequest_clusterId_vmId_fkey" FOREIGN KEY ("clusterId", "vmId") REFERENCES "Vm"("clusterId", "id") ON DELETE CASCADE ON UPDATE CASCADE;
