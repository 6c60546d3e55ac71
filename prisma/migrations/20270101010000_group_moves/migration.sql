ALTER TABLE "Operation" ADD COLUMN "leaderId" TEXT;
