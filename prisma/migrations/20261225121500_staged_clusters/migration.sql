-- AlterTable
ALTER TABLE "Cluster" ADD COLUMN     "stagedUntil" TIMESTAMPTZ;

-- CreateIndex
CREATE INDEX "Vm_clusterId_projectName_idx" ON "Vm"("clusterId", "projectName");

-- CreateIndex
CREATE INDEX "Vm_clusterId_groupName_idx" ON "Vm"("clusterId", "groupName");
