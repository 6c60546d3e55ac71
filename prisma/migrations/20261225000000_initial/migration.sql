-- CreateEnum
CREATE TYPE "Role" AS ENUM ('admin', 'reviewer', 'tenant');

-- CreateEnum
CREATE TYPE "OperationKind" AS ENUM ('start', 'stop', 'migrate', 'evict', 'delete');

-- CreateEnum
CREATE TYPE "OperationState" AS ENUM ('queued', 'sending', 'running', 'succeeded', 'failed', 'cancelled');

-- CreateTable
CREATE TABLE "User" (
    "id" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "email" TEXT NOT NULL,
    "emailVerified" BOOLEAN NOT NULL DEFAULT false,
    "image" TEXT,
    "role" "Role" NOT NULL DEFAULT 'tenant',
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
    "settings" JSONB NOT NULL,
    "policy" JSONB,
    "revision" INTEGER NOT NULL DEFAULT 0,
    "catalogRevision" INTEGER NOT NULL DEFAULT 0,
    "settingsRevision" INTEGER NOT NULL DEFAULT 0,
    "usageRevision" INTEGER NOT NULL DEFAULT 0,
    "changedAt" TIMESTAMPTZ NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "Cluster_pkey" PRIMARY KEY ("id")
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
    "goal" JSONB NOT NULL,
    "result" JSONB,
    "scene" JSONB,
    "error" TEXT,
    "requestedBy" TEXT NOT NULL,
    "createdAt" TIMESTAMPTZ NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "solvedAt" TIMESTAMPTZ,

    CONSTRAINT "Plan_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "AuditEntry" (
    "id" SERIAL NOT NULL,
    "at" TIMESTAMPTZ NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "actor" TEXT NOT NULL,
    "action" TEXT NOT NULL,
    "clusterName" TEXT,
    "summary" TEXT NOT NULL,

    CONSTRAINT "AuditEntry_pkey" PRIMARY KEY ("id")
);

-- CreateIndex
CREATE UNIQUE INDEX "User_email_key" ON "User"("email");

-- CreateIndex
CREATE UNIQUE INDEX "Session_token_key" ON "Session"("token");

-- CreateIndex
CREATE INDEX "Session_userId_idx" ON "Session"("userId");

-- CreateIndex
CREATE INDEX "Account_userId_idx" ON "Account"("userId");

-- CreateIndex
CREATE INDEX "Verification_identifier_idx" ON "Verification"("identifier");

-- CreateIndex
CREATE UNIQUE INDEX "Cluster_name_key" ON "Cluster"("name");

-- CreateIndex
CREATE INDEX "Host_clusterId_revision_idx" ON "Host"("clusterId", "revision");

-- CreateIndex
CREATE INDEX "ProjectMember_userId_idx" ON "ProjectMember"("userId");

-- CreateIndex
CREATE INDEX "Vm_clusterId_revision_idx" ON "Vm"("clusterId", "revision");

-- CreateIndex
CREATE INDEX "Vm_clusterId_hostName_idx" ON "Vm"("clusterId", "hostName");

-- CreateIndex
CREATE INDEX "Tombstone_clusterId_revision_idx" ON "Tombstone"("clusterId", "revision");

-- CreateIndex
CREATE INDEX "Operation_clusterId_vmId_idx" ON "Operation"("clusterId", "vmId");

-- CreateIndex
CREATE INDEX "Operation_createdAt_idx" ON "Operation"("createdAt");

-- CreateIndex
CREATE INDEX "Operation_finishedAt_idx" ON "Operation"("finishedAt");

-- CreateIndex
CREATE INDEX "Operation_planId_idx" ON "Operation"("planId");

-- CreateIndex
CREATE INDEX "CpuClaim_operationId_idx" ON "CpuClaim"("operationId");

-- CreateIndex
CREATE INDEX "Decision_clusterId_vmId_idx" ON "Decision"("clusterId", "vmId");

-- CreateIndex
CREATE INDEX "Plan_clusterId_createdAt_idx" ON "Plan"("clusterId", "createdAt");

-- CreateIndex
CREATE INDEX "AuditEntry_at_idx" ON "AuditEntry"("at");

-- AddForeignKey
ALTER TABLE "Session" ADD CONSTRAINT "Session_userId_fkey" FOREIGN KEY ("userId") REFERENCES "User"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Account" ADD CONSTRAINT "Account_userId_fkey" FOREIGN KEY ("userId") REFERENCES "User"("id") ON DELETE CASCADE ON UPDATE CASCADE;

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

-- Constraints that schema.prisma cannot express.
CREATE UNIQUE INDEX "Operation_one_unfinished_per_vm" ON "Operation"("clusterId", "vmId") WHERE "finishedAt" IS NULL;

ALTER TABLE "Operation" ADD CONSTRAINT "Operation_finished_when_ended"
    CHECK (("finishedAt" IS NOT NULL) = ("state" IN ('succeeded', 'failed', 'cancelled')));

ALTER TABLE "Vm" ADD CONSTRAINT "Vm_running_on_a_host" CHECK ("state" <> 'running' OR "hostName" IS NOT NULL);
