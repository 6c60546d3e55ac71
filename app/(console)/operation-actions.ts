import type { OperationActions } from '@/components/operations/OperationButton';
import { cancelOperationAction } from './activity/actions';
import { settleOperationAction } from './connect/actions';

export const OPERATION_ACTIONS: OperationActions = {
  cancel: cancelOperationAction,
  settle: settleOperationAction,
};
