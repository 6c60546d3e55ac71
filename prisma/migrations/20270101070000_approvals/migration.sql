CREATE TYPE "ApprovalState" AS ENUM ('waiting', 'approved', 'declined', 'withdrawn', 'used');

ALTER TABLE "Cluster" ADD COLUMN "requiresApproval" BOOLEAN NOT NULL DEFAULT false;
ALTER TABLE "Plan" ADD COLUMN "originId" TEXT;

CREATE TABLE "Approval" (
    "id" TEXT NOT NULL,
    "clusterId" TEXT NOT NULL,
    "subject" TEXT NOT NULL,
    "title" TEXT NOT NULL,
    "lines" TEXT[],
    "path" TEXT NOT NULL,
    "bounds" JSONB,
    "step" JSONB,
    "validFrom" TIMESTAMPTZ,
    "validUntil" TIMESTAMPTZ,
    "state" "ApprovalState" NOT NULL DEFAULT 'waiting',
    "requesterId" TEXT NOT NULL,
    "requestedBy" TEXT NOT NULL,
    "reason" TEXT NOT NULL DEFAULT '',
    "decidedBy" TEXT,
    "comment" TEXT NOT NULL DEFAULT '',
    "decidedAt" TIMESTAMPTZ,
    "endedBy" TEXT,
    "createdAt" TIMESTAMPTZ NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "Approval_pkey" PRIMARY KEY ("id"),
    CONSTRAINT "Approval_clusterId_fkey" FOREIGN KEY ("clusterId") REFERENCES "Cluster"("id")
        ON DELETE CASCADE ON UPDATE CASCADE
);
CREATE INDEX "Approval_clusterId_subject_idx" ON "Approval"("clusterId", "subject");
