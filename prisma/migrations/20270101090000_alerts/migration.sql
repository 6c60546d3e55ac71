CREATE TYPE "DeliveryState" AS ENUM ('pending', 'delivered', 'failed');

ALTER TABLE "Cluster" ADD COLUMN "alertRules" JSONB NOT NULL DEFAULT '{}';
ALTER TABLE "Connection" ADD COLUMN "failures" INTEGER NOT NULL DEFAULT 0;
ALTER TABLE "Host" ADD COLUMN "wokenAt" TIMESTAMPTZ;

CREATE TABLE "Alert" (
    "id" TEXT NOT NULL,
    "clusterId" TEXT NOT NULL,
    "kind" TEXT NOT NULL,
    "subject" TEXT NOT NULL,
    "title" TEXT NOT NULL,
    "text" TEXT NOT NULL,
    "path" TEXT NOT NULL,
    "beganAt" TIMESTAMPTZ NOT NULL,
    "endedAt" TIMESTAMPTZ,

    CONSTRAINT "Alert_pkey" PRIMARY KEY ("id"),
    CONSTRAINT "Alert_clusterId_fkey" FOREIGN KEY ("clusterId") REFERENCES "Cluster"("id")
        ON DELETE CASCADE ON UPDATE CASCADE
);
CREATE INDEX "Alert_clusterId_endedAt_idx" ON "Alert"("clusterId", "endedAt");
CREATE UNIQUE INDEX "Alert_one_open" ON "Alert"("clusterId", "kind", "subject") WHERE "endedAt" IS NULL;

CREATE TABLE "Destination" (
    "id" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "shownAddress" TEXT NOT NULL,
    "sealed" TEXT,
    "createdAt" TIMESTAMPTZ NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "Destination_pkey" PRIMARY KEY ("id")
);
CREATE UNIQUE INDEX "Destination_name_key" ON "Destination"("name");

CREATE TABLE "Delivery" (
    "id" SERIAL NOT NULL,
    "recipient" TEXT NOT NULL,
    "recipientName" TEXT NOT NULL,
    "destinationId" TEXT,
    "notificationId" TEXT,
    "message" JSONB NOT NULL,
    "state" "DeliveryState" NOT NULL DEFAULT 'pending',
    "tries" INTEGER NOT NULL DEFAULT 0,
    "error" TEXT,
    "nextTryAt" TIMESTAMPTZ NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "createdAt" TIMESTAMPTZ NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "triedAt" TIMESTAMPTZ,

    CONSTRAINT "Delivery_pkey" PRIMARY KEY ("id"),
    CONSTRAINT "Delivery_destinationId_fkey" FOREIGN KEY ("destinationId") REFERENCES "Destination"("id")
        ON DELETE SET NULL ON UPDATE CASCADE
);
CREATE INDEX "Delivery_state_recipient_id_idx" ON "Delivery"("state", "recipient", "id");
