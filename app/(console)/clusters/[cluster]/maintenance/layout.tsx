import type { ReactNode } from 'react';
import { Gate } from '@/components/ui/Gate';

export default function MaintenanceLayout({ children }: { children: ReactNode }) {
  return <Gate needs="operate">{children}</Gate>;
}
