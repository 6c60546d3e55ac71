import type { ReactNode } from 'react';
import { Gate } from '@/components/ui/Gate';

export default function ApprovalsLayout({ children }: { children: ReactNode }) {
  return <Gate needs="operate">{children}</Gate>;
}
