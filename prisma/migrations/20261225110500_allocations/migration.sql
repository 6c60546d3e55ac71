-- CreateEnum
CREATE TYPE "RequestState" AS ENUM ('submitted', 'questioned', 'approved', 'declined', 'withdrawn');

-- CreateEnum
CREATE TYPE "ApplicationState" AS ENUM ('pending', 'applied', 'superseded');

-- AlterTable
ALTER TABLE "Project" ADD COLUMN     "key" TEXT NOT NULL DEFAULT (gen_random_uuid())::text;

-- AlterTable
ALTER TABLE "ProjectMember" ADD COLUMN     "isManager" BOOLEAN NOT NULL DEFAULT false;

-- CreateTable
CREATE TABLE "AllocationRequest" (
    "id" TEXT NOT NULL,
    "clusterId" TEXT NOT NULL,
    "projectKey" TEXT NOT NULL,
    "projectName" TEXT NOT NULL,
    "isFirst" BOOLEAN NOT NULL,
    "state" "RequestState" NOT NULL DEFAULT 'submitted',
    "version" INTEGER NOT NULL DEFAULT 1,
    "requested" JSONB NOT NULL,
    "justification" TEXT NOT NULL,
    "requesterId" TEXT NOT NULL,
    "requestedBy" TEXT NOT NULL,
    "authorIds" TEXT[],
    "granted" JSONB,
    "reason" TEXT,
    "decidedBy" TEXT,
    "decidedAt" TIMESTAMPTZ,
    "submittedAt" TIMESTAMPTZ NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "createdAt" TIMESTAMPTZ NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "AllocationRequest_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Application" (
    "id" TEXT NOT NULL,
    "clusterId" TEXT NOT NULL,
    "projectKey" TEXT NOT NULL,
    "requestId" TEXT,
    "state" "ApplicationState" NOT NULL DEFAULT 'pending',
    "dueAt" TIMESTAMPTZ NOT NULL,
    "tries" INTEGER NOT NULL DEFAULT 0,
    "error" TEXT,
    "appliedAt" TIMESTAMPTZ,

    CONSTRAINT "Application_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "AllocationEvent" (
    "id" SERIAL NOT NULL,
    "projectKey" TEXT NOT NULL,
    "requestId" TEXT,
    "at" TIMESTAMPTZ NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "actor" TEXT NOT NULL,
    "kind" TEXT NOT NULL,
    "text" TEXT NOT NULL,
    "flavorClass" TEXT,
    "allocation" JSONB,

    CONSTRAINT "AllocationEvent_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Notification" (
    "id" TEXT NOT NULL,
    "userId" TEXT NOT NULL,
    "about" TEXT NOT NULL,
    "title" TEXT NOT NULL,
    "text" TEXT NOT NULL,
    "href" TEXT NOT NULL,
    "at" TIMESTAMPTZ NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "readAt" TIMESTAMPTZ,
    "mailedAt" TIMESTAMPTZ,

    CONSTRAINT "Notification_pkey" PRIMARY KEY ("id")
);

-- CreateIndex
CREATE INDEX "AllocationRequest_projectKey_idx" ON "AllocationRequest"("projectKey");

-- CreateIndex
CREATE INDEX "AllocationRequest_state_submittedAt_idx" ON "AllocationRequest"("state", "submittedAt");

-- CreateIndex
CREATE UNIQUE INDEX "Application_requestId_key" ON "Application"("requestId");

-- CreateIndex
CREATE INDEX "Application_state_dueAt_idx" ON "Application"("state", "dueAt");

-- CreateIndex
CREATE INDEX "Application_projectKey_idx" ON "Application"("projectKey");

-- CreateIndex
CREATE INDEX "AllocationEvent_projectKey_idx" ON "AllocationEvent"("projectKey");

-- CreateIndex
CREATE INDEX "Notification_userId_at_idx" ON "Notification"("userId", "at");

-- CreateIndex
CREATE UNIQUE INDEX "Notification_userId_about_key" ON "Notification"("userId", "about");

-- CreateIndex
CREATE INDEX "Project_key_idx" ON "Project"("key");

-- AddForeignKey
ALTER TABLE "AllocationRequest" ADD CONSTRAINT "AllocationRequest_clusterId_fkey" FOREIGN KEY ("clusterId") REFERENCES "Cluster"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Application" ADD CONSTRAINT "Application_clusterId_fkey" FOREIGN KEY ("clusterId") REFERENCES "Cluster"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Application" ADD CONSTRAINT "Application_requestId_fkey" FOREIGN KEY ("requestId") REFERENCES "AllocationRequest"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Notification" ADD CONSTRAINT "Notification_userId_fkey" FOREIGN KEY ("userId") REFERENCES "User"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- Constraints that the schema cannot express.
CREATE UNIQUE INDEX "AllocationRequest_one_open_per_project" ON "AllocationRequest"("projectKey")
    WHERE "state" IN ('submitted', 'questioned');

CREATE UNIQUE INDEX "AllocationRequest_one_open_first_per_user" ON "AllocationRequest"("requesterId")
    WHERE "isFirst" AND "state" IN ('submitted', 'questioned');

CREATE FUNCTION refuse_to_edit_history() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE EXCEPTION 'The history of allocations cannot be edited.';
END $$;

CREATE TRIGGER "AllocationEvent_is_final" BEFORE UPDATE OR DELETE OR TRUNCATE ON "AllocationEvent"
    FOR EACH STATEMENT EXECUTE FUNCTION refuse_to_edit_history();
