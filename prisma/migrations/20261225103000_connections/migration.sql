-- CreateEnum
CREATE TYPE "SyncKind" AS ENUM ('changes', 'full', 'trusting');

-- AlterTable
ALTER TABLE "Cluster" ADD COLUMN     "actionsAllowed" BOOLEAN NOT NULL DEFAULT false;

-- AlterTable
ALTER TABLE "Operation" ADD COLUMN     "heardAt" TIMESTAMPTZ,
ADD COLUMN     "outcomeUnknown" BOOLEAN NOT NULL DEFAULT false,
ADD COLUMN     "settleRequested" BOOLEAN NOT NULL DEFAULT false;

-- CreateTable
CREATE TABLE "Connection" (
    "clusterId" TEXT NOT NULL,
    "sealedAccess" TEXT NOT NULL,
    "facts" JSONB NOT NULL,
    "syncMinutes" INTEGER NOT NULL,
    "wanted" "SyncKind",
    "syncId" TEXT,
    "leaseUntil" TIMESTAMPTZ,
    "progress" JSONB,
    "triedAt" TIMESTAMPTZ,
    "syncedAt" TIMESTAMPTZ,
    "fullReadAt" TIMESTAMPTZ,
    "cursor" TEXT,
    "cloudPolicy" TEXT,
    "notes" TEXT[],
    "error" TEXT,
    "errorCode" TEXT,

    CONSTRAINT "Connection_pkey" PRIMARY KEY ("clusterId")
);

-- AddForeignKey
ALTER TABLE "Connection" ADD CONSTRAINT "Connection_clusterId_fkey" FOREIGN KEY ("clusterId") REFERENCES "Cluster"("id") ON DELETE CASCADE ON UPDATE CASCADE;
