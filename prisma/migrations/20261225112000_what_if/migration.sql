-- CreateTable
CREATE TABLE "WhatIf" (
    "clusterId" TEXT NOT NULL,
    "originalId" TEXT,
    "changes" TEXT[],
    "createdAt" TIMESTAMPTZ NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "WhatIf_pkey" PRIMARY KEY ("clusterId")
);

-- AddForeignKey
ALTER TABLE "WhatIf" ADD CONSTRAINT "WhatIf_clusterId_fkey" FOREIGN KEY ("clusterId") REFERENCES "Cluster"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "WhatIf" ADD CONSTRAINT "WhatIf_originalId_fkey" FOREIGN KEY ("originalId") REFERENCES "Cluster"("id") ON DELETE SET NULL ON UPDATE CASCADE;
