-- A made-up export with the tables and columns of Nsight Systems 2022.4.
-- Processes 1 and 2 use the same correlation and stream numbers, and each sees its GPU as 0.
CREATE TABLE StringIds (id INTEGER PRIMARY KEY, value TEXT);
INSERT INTO StringIds VALUES (1, 'cudaMemcpy_v3020'), (2, 'cudaLaunchKernel_ptsz_v7000'),
  (3, 'cudaStreamQuery_v3020'), (4, 'cudaFree_v3020'), (5, 'scale'), (6, 'cuLaunchKernel'),
  (7, 'TOKEN=made-up-secret');
CREATE TABLE CUPTI_ACTIVITY_KIND_RUNTIME (start, end, globalTid, correlationId, nameId, returnValue);
INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME VALUES
  (1000, 5000, 16777217, 1, 1, 0), (6000, 7000, 16777217, 2, 2, 0), (6100, 6900, 16777217, 2, 6, 0),
  (7100, 7200, 16777217, 3, 3, 600), (7300, 7400, 16777217, 4, 4, 0),
  (7500, 7600, 16777217, 5, 2, 9), (7700, 20500, 16777217, 6, 4, 0),
  (8000, 9000, 33554434, 2, 2, 0);
CREATE TABLE CUPTI_ACTIVITY_KIND_MEMCPY (start, end, deviceId, contextId, streamId, correlationId,
  globalPid, bytes, copyKind, srcKind, dstKind);
INSERT INTO CUPTI_ACTIVITY_KIND_MEMCPY VALUES (2000, 4000, 0, 1, 7, 1, 16777216, 4096, 1, 0, 2);
CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL (start, end, deviceId, contextId, streamId, correlationId,
  globalPid, demangledName, shortName, gridX, gridY, gridZ);
INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL VALUES (10000, 20000, 0, 1, 13, 2, 16777216, 5, 5, 4, 1, 1),
  (10000, 20000, 0, 1, 13, 2, 33554432, 5, 5, 40, 40, 1);
CREATE TABLE CUPTI_ACTIVITY_KIND_SYNCHRONIZATION (start, end, deviceId, contextId, streamId,
  correlationId, globalPid, syncType, eventId);
INSERT INTO CUPTI_ACTIVITY_KIND_SYNCHRONIZATION VALUES (7110, 7190, 0, 1, 13, 3, 16777216, 3, 4294967295);
CREATE TABLE TARGET_INFO_CUDA_STREAM (streamId, processId, contextId, priority, flag);
INSERT INTO TARGET_INFO_CUDA_STREAM VALUES (13, 1, 1, 4294967295, 1), (13, 2, 1, 0, 2);
CREATE TABLE TARGET_INFO_CUDA_NULL_STREAM (streamId, processId, deviceId, contextId);
INSERT INTO TARGET_INFO_CUDA_NULL_STREAM VALUES (7, 1, 0, 1);
CREATE TABLE TARGET_INFO_GPU (id, name, smCount);
INSERT INTO TARGET_INFO_GPU VALUES (0, 'Made-up GPU', 20), (1, 'Another made-up GPU', 20);
CREATE TABLE TARGET_INFO_CUDA_DEVICE (gpuId, cudaId, pid);
INSERT INTO TARGET_INFO_CUDA_DEVICE VALUES (0, 0, 1), (1, 0, 2);
