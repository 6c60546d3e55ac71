-- CreateEnum
CREATE TYPE "RequestState" AS ENUM ('submitted', 'questioned', 'approved', 'declined', 'withdrawn');

-- CreateEnum
CREATE TYPE "ApplicationState" AS ENUM ('pending', 'applied', 'superseded');

-- CreateEnum
CREATE TYPE "KeyRole" AS ENUM ('admin', 'reviewer', 'tenant', 'metrics');

-- CreateEnum
CREATE TYPE "Role" AS ENUM ('admin', 'reviewer', 'tenant');

-- CreateEnum
CREATE TYPE "SyncKind" AS ENUM ('changes', 'full', 'trusting');

-- CreateEnum
CREATE TYPE "OperationKind" AS ENUM ('start', 'stop', 'migrate', 'evict', 'delete');

-- CreateEnum
CREATE TYPE "OperationState" AS ENUM ('queued', 'sending', 'running', 'succeeded', 'failed', 'cancelled');

-- CreateEnum
CREATE TYPE "RunState" AS ENUM ('new', 'stepping', 'running', 'paused', 'done', 'failed', 'cancelled');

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

-- CreateTable
CREATE TABLE "ApiKey" (
    "id" TEXT NOT NULL,
    "userId" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "role" "KeyRole" NOT NULL,
    "hash" TEXT NOT NULL,
    "prefix" TEXT NOT NULL,
    "createdAt" TIMESTAMPTZ NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "expiresAt" TIMESTAMPTZ NOT NULL,
    "revokedAt" TIMESTAMPTZ,
    "lastUsedAt" TIMESTAMPTZ,

    CONSTRAINT "ApiKey_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "IdempotentRequest" (
    "apiKeyId" TEXT NOT NULL,
    "key" TEXT NOT NULL,
    "fingerprint" TEXT NOT NULL,
    "status" INTEGER,
    "body" TEXT,
    "createdAt" TIMESTAMPTZ NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "IdempotentRequest_pkey" PRIMARY KEY ("apiKeyId","key")
);

-- CreateTable
CREATE TABLE "User" (
    "id" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "email" TEXT NOT NULL,
    "emailVerified" BOOLEAN NOT NULL DEFAULT false,
    "image" TEXT,
    "role" "Role" NOT NULL DEFAULT 'tenant',
    "roleFromGroups" BOOLEAN NOT NULL DEFAULT false,
    "disabled" BOOLEAN NOT NULL DEFAULT false,
    "version" INTEGER NOT NULL DEFAULT 1,
    "createdAt" TIMESTAMPTZ NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "updatedAt" TIMESTAMPTZ NOT NULL,

    CONSTRAINT "User_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Session" (
    "id" TEXT NOT NULL,
    "token" TEXT NOT NULL,
    "userId" TEXT NOT NULL,
    "expiresAt" TIMESTAMPTZ NOT NULL,
    "ipAddress" TEXT,
    "userAgent" TEXT,
    "createdAt" TIMESTAMPTZ NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "updatedAt" TIMESTAMPTZ NOT NULL,

    CONSTRAINT "Session_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Account" (
    "id" TEXT NOT NULL,
    "accountId" TEXT NOT NULL,
    "providerId" TEXT NOT NULL,
    "userId" TEXT NOT NULL,
    "accessToken" TEXT,
    "refreshToken" TEXT,
    "idToken" TEXT,
    "accessTokenExpiresAt" TIMESTAMPTZ,
    "refreshTokenExpiresAt" TIMESTAMPTZ,
    "scope" TEXT,
    "password" TEXT,
    "createdAt" TIMESTAMPTZ NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "updatedAt" TIMESTAMPTZ NOT NULL,

    CONSTRAINT "Account_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Verification" (
    "id" TEXT NOT NULL,
    "identifier" TEXT NOT NULL,
    "value" TEXT NOT NULL,
    "expiresAt" TIMESTAMPTZ NOT NULL,
    "createdAt" TIMESTAMPTZ NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "updatedAt" TIMESTAMPTZ NOT NULL,

    CONSTRAINT "Verification_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Installation" (
    "key" TEXT NOT NULL,
    "value" TEXT NOT NULL,

    CONSTRAINT "Installation_pkey" PRIMARY KEY ("key")
);

-- CreateTable
CREATE TABLE "Cluster" (
    "id" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "description" TEXT NOT NULL DEFAULT '',
    "driver" TEXT NOT NULL DEFAULT 'simulated',
    "actionsAllowed" BOOLEAN NOT NULL DEFAULT false,
    "settings" JSONB NOT NULL,
    "policy" JSONB,
    "revision" INTEGER NOT NULL DEFAULT 0,
    "catalogRevision" INTEGER NOT NULL DEFAULT 0,
    "settingsRevision" INTEGER NOT NULL DEFAULT 0,
    "usageRevision" INTEGER NOT NULL DEFAULT 0,
    "changedAt" TIMESTAMPTZ NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "stagedUntil" TIMESTAMPTZ,

    CONSTRAINT "Cluster_pkey" PRIMARY KEY ("id")
);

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

-- CreateTable
CREATE TABLE "Host" (
    "clusterId" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "spec" JSONB NOT NULL,
    "revision" INTEGER NOT NULL,

    CONSTRAINT "Host_pkey" PRIMARY KEY ("clusterId","name")
);

-- CreateTable
CREATE TABLE "Aggregate" (
    "clusterId" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "spec" JSONB NOT NULL,
    "revision" INTEGER NOT NULL,

    CONSTRAINT "Aggregate_pkey" PRIMARY KEY ("clusterId","name")
);

-- CreateTable
CREATE TABLE "Flavor" (
    "clusterId" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "spec" JSONB NOT NULL,
    "revision" INTEGER NOT NULL,

    CONSTRAINT "Flavor_pkey" PRIMARY KEY ("clusterId","name")
);

-- CreateTable
CREATE TABLE "ServerGroup" (
    "clusterId" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "spec" JSONB NOT NULL,
    "revision" INTEGER NOT NULL,

    CONSTRAINT "ServerGroup_pkey" PRIMARY KEY ("clusterId","name")
);

-- CreateTable
CREATE TABLE "Project" (
    "key" TEXT NOT NULL DEFAULT (gen_random_uuid())::text,
    "clusterId" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "spec" JSONB NOT NULL,
    "revision" INTEGER NOT NULL,

    CONSTRAINT "Project_pkey" PRIMARY KEY ("clusterId","name")
);

-- CreateTable
CREATE TABLE "ProjectMember" (
    "clusterId" TEXT NOT NULL,
    "projectName" TEXT NOT NULL,
    "userId" TEXT NOT NULL,
    "isManager" BOOLEAN NOT NULL DEFAULT false,

    CONSTRAINT "ProjectMember_pkey" PRIMARY KEY ("clusterId","projectName","userId")
);

-- CreateTable
CREATE TABLE "Vm" (
    "clusterId" TEXT NOT NULL,
    "id" TEXT NOT NULL,
    "projectName" TEXT NOT NULL,
    "groupName" TEXT,
    "options" JSONB NOT NULL,
    "flavor" JSONB NOT NULL,
    "state" TEXT NOT NULL,
    "hostName" TEXT,
    "cells" JSONB NOT NULL,
    "claim" JSONB,
    "revision" INTEGER NOT NULL,

    CONSTRAINT "Vm_pkey" PRIMARY KEY ("clusterId","id")
);

-- CreateTable
CREATE TABLE "Tombstone" (
    "clusterId" TEXT NOT NULL,
    "kind" TEXT NOT NULL,
    "key" TEXT NOT NULL,
    "revision" INTEGER NOT NULL,

    CONSTRAINT "Tombstone_pkey" PRIMARY KEY ("clusterId","kind","key")
);

-- CreateTable
CREATE TABLE "UsageSample" (
    "clusterId" TEXT NOT NULL,
    "hostName" TEXT NOT NULL,
    "at" TIMESTAMPTZ NOT NULL,
    "cpuPercent" DOUBLE PRECISION NOT NULL,
    "memoryUsedMiB" INTEGER NOT NULL,
    "simulated" BOOLEAN NOT NULL,

    CONSTRAINT "UsageSample_pkey" PRIMARY KEY ("clusterId","hostName","at")
);

-- CreateTable
CREATE TABLE "Operation" (
    "id" TEXT NOT NULL,
    "clusterId" TEXT NOT NULL,
    "vmId" TEXT NOT NULL,
    "vmName" TEXT NOT NULL,
    "memoryMiB" INTEGER NOT NULL,
    "kind" "OperationKind" NOT NULL,
    "state" "OperationState" NOT NULL DEFAULT 'queued',
    "attempt" INTEGER NOT NULL DEFAULT 0,
    "sourceHost" TEXT,
    "targetHost" TEXT,
    "waitsFor" TEXT[],
    "progress" DOUBLE PRECISION NOT NULL DEFAULT 0,
    "cancelRequested" BOOLEAN NOT NULL DEFAULT false,
    "error" TEXT,
    "requestedBy" TEXT NOT NULL,
    "planId" TEXT,
    "planStep" INTEGER,
    "createdAt" TIMESTAMPTZ NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "sentAt" TIMESTAMPTZ,
    "receipt" TEXT,
    "heardAt" TIMESTAMPTZ,
    "outcomeUnknown" BOOLEAN NOT NULL DEFAULT false,
    "settleRequested" BOOLEAN NOT NULL DEFAULT false,
    "finishedAt" TIMESTAMPTZ,

    CONSTRAINT "Operation_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "CpuClaim" (
    "clusterId" TEXT NOT NULL,
    "hostName" TEXT NOT NULL,
    "cpu" INTEGER NOT NULL,
    "operationId" TEXT NOT NULL,

    CONSTRAINT "CpuClaim_pkey" PRIMARY KEY ("clusterId","hostName","cpu")
);

-- CreateTable
CREATE TABLE "SimulatedTask" (
    "operationId" TEXT NOT NULL,
    "outcome" TEXT NOT NULL,
    "startedAt" TIMESTAMPTZ NOT NULL,
    "endsAt" TIMESTAMPTZ NOT NULL,

    CONSTRAINT "SimulatedTask_pkey" PRIMARY KEY ("operationId")
);

-- CreateTable
CREATE TABLE "Decision" (
    "id" TEXT NOT NULL,
    "clusterId" TEXT NOT NULL,
    "vmId" TEXT NOT NULL,
    "kind" TEXT NOT NULL,
    "hostName" TEXT,
    "report" TEXT NOT NULL,
    "createdAt" TIMESTAMPTZ NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "Decision_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Plan" (
    "id" TEXT NOT NULL,
    "clusterId" TEXT NOT NULL,
    "title" TEXT NOT NULL,
    "request" JSONB NOT NULL,
    "resumesId" TEXT,
    "progress" JSONB,
    "stopRequested" BOOLEAN NOT NULL DEFAULT false,
    "result" JSONB,
    "review" JSONB,
    "scene" JSONB,
    "error" TEXT,
    "listed" BOOLEAN NOT NULL DEFAULT true,
    "run" "RunState" NOT NULL DEFAULT 'new',
    "runBy" TEXT,
    "runNote" TEXT,
    "requestedBy" TEXT NOT NULL,
    "createdAt" TIMESTAMPTZ NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "solvedAt" TIMESTAMPTZ,
    "changedAt" TIMESTAMPTZ NOT NULL,

    CONSTRAINT "Plan_pkey" PRIMARY KEY ("id")
);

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

-- CreateTable
CREATE TABLE "AuditEntry" (
    "id" SERIAL NOT NULL,
    "at" TIMESTAMPTZ NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "actor" TEXT NOT NULL,
    "apiKey" TEXT,
    "action" TEXT NOT NULL,
    "clusterName" TEXT,
    "summary" TEXT NOT NULL,

    CONSTRAINT "AuditEntry_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "SignInAttempts" (
    "key" TEXT NOT NULL,
    "count" INTEGER NOT NULL,
    "until" TIMESTAMPTZ NOT NULL,

    CONSTRAINT "SignInAttempts_pkey" PRIMARY KEY ("key")
);

-- CreateTable
CREATE TABLE "RevisionMark" (
    "clusterId" TEXT NOT NULL,
    "revision" INTEGER NOT NULL,
    "at" TIMESTAMPTZ NOT NULL,

    CONSTRAINT "RevisionMark_pkey" PRIMARY KEY ("clusterId")
);

-- CreateTable
CREATE TABLE "UsageRollup" (
    "clusterId" TEXT NOT NULL,
    "subject" TEXT NOT NULL,
    "key" TEXT NOT NULL,
    "period" TEXT NOT NULL,
    "at" TIMESTAMPTZ NOT NULL,
    "lastAt" TIMESTAMPTZ NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "samples" INTEGER NOT NULL,
    "cpuPercent" DOUBLE PRECISION NOT NULL,
    "peakCpuPercent" DOUBLE PRECISION NOT NULL,
    "peakMemoryMiB" DOUBLE PRECISION,
    "simulated" BOOLEAN NOT NULL,

    CONSTRAINT "UsageRollup_pkey" PRIMARY KEY ("clusterId","subject","period","key","at")
);

-- CreateTable
CREATE TABLE "CapacitySample" (
    "clusterId" TEXT NOT NULL,
    "at" TIMESTAMPTZ NOT NULL,
    "figures" JSONB NOT NULL,
    "simulated" BOOLEAN NOT NULL DEFAULT false,

    CONSTRAINT "CapacitySample_pkey" PRIMARY KEY ("clusterId","at")
);

-- CreateTable
CREATE TABLE "UsageSource" (
    "clusterId" TEXT NOT NULL,
    "settings" JSONB NOT NULL,
    "sealedSecret" TEXT,
    "triedAt" TIMESTAMPTZ,
    "fetchedAt" TIMESTAMPTZ,
    "error" TEXT,

    CONSTRAINT "UsageSource_pkey" PRIMARY KEY ("clusterId")
);

-- CreateTable
CREATE TABLE "WhatIf" (
    "clusterId" TEXT NOT NULL,
    "originalId" TEXT,
    "changes" TEXT[],
    "createdAt" TIMESTAMPTZ NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "WhatIf_pkey" PRIMARY KEY ("clusterId")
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
CREATE UNIQUE INDEX "ApiKey_hash_key" ON "ApiKey"("hash");

-- CreateIndex
CREATE INDEX "ApiKey_userId_idx" ON "ApiKey"("userId");

-- CreateIndex
CREATE INDEX "IdempotentRequest_createdAt_idx" ON "IdempotentRequest"("createdAt");

-- CreateIndex
CREATE UNIQUE INDEX "User_email_key" ON "User"("email");

-- CreateIndex
CREATE UNIQUE INDEX "Session_token_key" ON "Session"("token");

-- CreateIndex
CREATE INDEX "Session_userId_idx" ON "Session"("userId");

-- CreateIndex
CREATE INDEX "Account_userId_idx" ON "Account"("userId");

-- CreateIndex
CREATE UNIQUE INDEX "Account_providerId_accountId_key" ON "Account"("providerId", "accountId");

-- CreateIndex
CREATE INDEX "Verification_identifier_idx" ON "Verification"("identifier");

-- CreateIndex
CREATE UNIQUE INDEX "Cluster_name_key" ON "Cluster"("name");

-- CreateIndex
CREATE INDEX "Host_clusterId_revision_idx" ON "Host"("clusterId", "revision");

-- CreateIndex
CREATE INDEX "Project_key_idx" ON "Project"("key");

-- CreateIndex
CREATE INDEX "ProjectMember_userId_idx" ON "ProjectMember"("userId");

-- CreateIndex
CREATE INDEX "Vm_clusterId_revision_idx" ON "Vm"("clusterId", "revision");

-- CreateIndex
CREATE INDEX "Vm_clusterId_hostName_idx" ON "Vm"("clusterId", "hostName");

-- CreateIndex
CREATE INDEX "Vm_clusterId_projectName_idx" ON "Vm"("clusterId", "projectName");

-- CreateIndex
CREATE INDEX "Vm_clusterId_groupName_idx" ON "Vm"("clusterId", "groupName");

-- CreateIndex
CREATE INDEX "Tombstone_clusterId_revision_idx" ON "Tombstone"("clusterId", "revision");

-- CreateIndex
CREATE INDEX "Operation_clusterId_vmId_idx" ON "Operation"("clusterId", "vmId");

-- CreateIndex
CREATE INDEX "Operation_createdAt_idx" ON "Operation"("createdAt");

-- CreateIndex
CREATE INDEX "Operation_finishedAt_idx" ON "Operation"("finishedAt");

-- CreateIndex
CREATE UNIQUE INDEX "Operation_planId_planStep_key" ON "Operation"("planId", "planStep");

-- CreateIndex
CREATE INDEX "CpuClaim_operationId_idx" ON "CpuClaim"("operationId");

-- CreateIndex
CREATE INDEX "Decision_clusterId_vmId_idx" ON "Decision"("clusterId", "vmId");

-- CreateIndex
CREATE INDEX "Plan_clusterId_createdAt_idx" ON "Plan"("clusterId", "createdAt");

-- CreateIndex
CREATE INDEX "Plan_clusterId_run_idx" ON "Plan"("clusterId", "run");

-- CreateIndex
CREATE INDEX "AuditEntry_at_idx" ON "AuditEntry"("at");

-- CreateIndex
CREATE INDEX "SignInAttempts_until_idx" ON "SignInAttempts"("until");

-- CreateIndex
CREATE INDEX "UsageRollup_clusterId_subject_period_at_key_idx" ON "UsageRollup"("clusterId", "subject", "period", "at", "key");

-- AddForeignKey
ALTER TABLE "AllocationRequest" ADD CONSTRAINT "AllocationRequest_clusterId_fkey" FOREIGN KEY ("clusterId") REFERENCES "Cluster"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Application" ADD CONSTRAINT "Application_clusterId_fkey" FOREIGN KEY ("clusterId") REFERENCES "Cluster"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Application" ADD CONSTRAINT "Application_requestId_fkey" FOREIGN KEY ("requestId") REFERENCES "AllocationRequest"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Notification" ADD CONSTRAINT "Notification_userId_fkey" FOREIGN KEY ("userId") REFERENCES "User"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "ApiKey" ADD CONSTRAINT "ApiKey_userId_fkey" FOREIGN KEY ("userId") REFERENCES "User"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "IdempotentRequest" ADD CONSTRAINT "IdempotentRequest_apiKeyId_fkey" FOREIGN KEY ("apiKeyId") REFERENCES "ApiKey"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Session" ADD CONSTRAINT "Session_userId_fkey" FOREIGN KEY ("userId") REFERENCES "User"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Account" ADD CONSTRAINT "Account_userId_fkey" FOREIGN KEY ("userId") REFERENCES "User"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Connection" ADD CONSTRAINT "Connection_clusterId_fkey" FOREIGN KEY ("clusterId") REFERENCES "Cluster"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Host" ADD CONSTRAINT "Host_clusterId_fkey" FOREIGN KEY ("clusterId") REFERENCES "Cluster"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Aggregate" ADD CONSTRAINT "Aggregate_clusterId_fkey" FOREIGN KEY ("clusterId") REFERENCES "Cluster"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Flavor" ADD CONSTRAINT "Flavor_clusterId_fkey" FOREIGN KEY ("clusterId") REFERENCES "Cluster"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "ServerGroup" ADD CONSTRAINT "ServerGroup_clusterId_fkey" FOREIGN KEY ("clusterId") REFERENCES "Cluster"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Project" ADD CONSTRAINT "Project_clusterId_fkey" FOREIGN KEY ("clusterId") REFERENCES "Cluster"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "ProjectMember" ADD CONSTRAINT "ProjectMember_clusterId_projectName_fkey" FOREIGN KEY ("clusterId", "projectName") REFERENCES "Project"("clusterId", "name") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "ProjectMember" ADD CONSTRAINT "ProjectMember_userId_fkey" FOREIGN KEY ("userId") REFERENCES "User"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Vm" ADD CONSTRAINT "Vm_clusterId_fkey" FOREIGN KEY ("clusterId") REFERENCES "Cluster"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Vm" ADD CONSTRAINT "Vm_clusterId_projectName_fkey" FOREIGN KEY ("clusterId", "projectName") REFERENCES "Project"("clusterId", "name") ON DELETE NO ACTION ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Vm" ADD CONSTRAINT "Vm_clusterId_groupName_fkey" FOREIGN KEY ("clusterId", "groupName") REFERENCES "ServerGroup"("clusterId", "name") ON DELETE NO ACTION ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Vm" ADD CONSTRAINT "Vm_clusterId_hostName_fkey" FOREIGN KEY ("clusterId", "hostName") REFERENCES "Host"("clusterId", "name") ON DELETE NO ACTION ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Tombstone" ADD CONSTRAINT "Tombstone_clusterId_fkey" FOREIGN KEY ("clusterId") REFERENCES "Cluster"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "UsageSample" ADD CONSTRAINT "UsageSample_clusterId_hostName_fkey" FOREIGN KEY ("clusterId", "hostName") REFERENCES "Host"("clusterId", "name") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Operation" ADD CONSTRAINT "Operation_clusterId_fkey" FOREIGN KEY ("clusterId") REFERENCES "Cluster"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Operation" ADD CONSTRAINT "Operation_planId_fkey" FOREIGN KEY ("planId") REFERENCES "Plan"("id") ON DELETE SET NULL ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "CpuClaim" ADD CONSTRAINT "CpuClaim_operationId_fkey" FOREIGN KEY ("operationId") REFERENCES "Operation"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "SimulatedTask" ADD CONSTRAINT "SimulatedTask_operationId_fkey" FOREIGN KEY ("operationId") REFERENCES "Operation"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Decision" ADD CONSTRAINT "Decision_clusterId_fkey" FOREIGN KEY ("clusterId") REFERENCES "Cluster"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Plan" ADD CONSTRAINT "Plan_clusterId_fkey" FOREIGN KEY ("clusterId") REFERENCES "Cluster"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Recommendation" ADD CONSTRAINT "Recommendation_clusterId_fkey" FOREIGN KEY ("clusterId") REFERENCES "Cluster"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "StartRequest" ADD CONSTRAINT "StartRequest_clusterId_vmId_fkey" FOREIGN KEY ("clusterId", "vmId") REFERENCES "Vm"("clusterId", "id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "RevisionMark" ADD CONSTRAINT "RevisionMark_clusterId_fkey" FOREIGN KEY ("clusterId") REFERENCES "Cluster"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "UsageRollup" ADD CONSTRAINT "UsageRollup_clusterId_fkey" FOREIGN KEY ("clusterId") REFERENCES "Cluster"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "CapacitySample" ADD CONSTRAINT "CapacitySample_clusterId_fkey" FOREIGN KEY ("clusterId") REFERENCES "Cluster"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "UsageSource" ADD CONSTRAINT "UsageSource_clusterId_fkey" FOREIGN KEY ("clusterId") REFERENCES "Cluster"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "WhatIf" ADD CONSTRAINT "WhatIf_clusterId_fkey" FOREIGN KEY ("clusterId") REFERENCES "Cluster"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "WhatIf" ADD CONSTRAINT "WhatIf_originalId_fkey" FOREIGN KEY ("originalId") REFERENCES "Cluster"("id") ON DELETE SET NULL ON UPDATE CASCADE;

-- Constraints that the schema cannot express.
CREATE UNIQUE INDEX "Operation_one_unfinished_per_vm" ON "Operation"("clusterId", "vmId") WHERE "finishedAt" IS NULL;

ALTER TABLE "Operation" ADD CONSTRAINT "Operation_finished_when_ended"
    CHECK (("finishedAt" IS NOT NULL) = ("state" IN ('succeeded', 'failed', 'cancelled')));

ALTER TABLE "Vm" ADD CONSTRAINT "Vm_running_on_a_host" CHECK ("state" <> 'running' OR "hostName" IS NOT NULL);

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
