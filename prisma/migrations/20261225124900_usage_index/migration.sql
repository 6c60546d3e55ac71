-- DropIndex
DROP INDEX "UsageRollup_clusterId_subject_period_at_idx";

-- CreateIndex
CREATE INDEX "UsageRollup_clusterId_subject_period_at_key_idx" ON "UsageRollup"("clusterId", "subject", "period", "at", "key");
